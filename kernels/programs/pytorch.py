"""PyTorch's common failures. Run it with no argument for the list; plant.cuh has the format."""

import json
import sys
from collections.abc import Callable
from typing import Any

torch: Any = None  # imported only to run a case, because that takes seconds
CASES: dict[str, Callable[[], object]] = {}
ITEMS, VICTIM = 512, 165


def case(run: Callable[[], object]) -> Callable[[], object]:
    CASES[run.__name__.replace("_", "-")] = run
    return run


def plant(field: str, value: object) -> None:
    print("planted", field, json.dumps(value), flush=True)


def spoiled(limit: int, bad: int) -> Any:
    """Indices below `limit`, but for one."""
    ids = (torch.arange(ITEMS) * 7919 + 13) % limit
    ids[VICTIM] = bad
    ids = ids.cuda()
    plant("assert.bound", str(limit))
    plant("offenders.0.value", str(bad))
    plant("offenders.0.index", VICTIM)
    plant("offenders.0.address", hex(ids.data_ptr() + 8 * VICTIM))
    return ids


def zeros(*shape: int) -> Any:
    return torch.zeros(shape).cuda()


@case
def labels() -> object:
    plant("class", "assert.class-index")
    plant("assert.bound", "10")
    plant("offenders.0.value", "10")
    plant("hint", "labels-start-at-one")
    return torch.nn.functional.cross_entropy(zeros(200, 10), (torch.arange(200) % 10 + 1).cuda())


@case
def void_label() -> object:
    plant("hint", "void-label")
    return torch.nn.functional.nll_loss(zeros(2, 21, 16, 16), spoiled(21, 255).view(2, 16, 16))


@case
def embedding() -> object:
    hidden = torch.nn.functional.embedding(spoiled(1000, 50257), zeros(1000, 64))
    return hidden @ zeros(64, 64)


@case
def index() -> object:
    return zeros(1000)[spoiled(1000, -4321)]


@case
def gather() -> object:
    return zeros(ITEMS, 30).gather(1, spoiled(30, 77).view(-1, 1))


@case
def one_hot() -> object:
    return torch.nn.functional.one_hot(spoiled(30, -100), 30)


@case
def index_add() -> object:
    return zeros(1000, 3).index_add_(0, spoiled(1000, 1000), zeros(ITEMS, 3))


@case
def binary_cross_entropy() -> object:
    predictions = torch.full((ITEMS,), 0.25)
    predictions[VICTIM] = float("nan")
    plant("class", "assert.value-range")
    plant("offenders.0.index", VICTIM)
    plant("hint", "not-finite")
    return torch.nn.functional.binary_cross_entropy(predictions.cuda(), zeros(ITEMS))


@case
def multinomial() -> object:
    plant("class", "assert.probability")
    return torch.multinomial(torch.full((4, 100), float("nan")).cuda(), 1)


@case
def compiled() -> object:
    lookup = torch.compile(lambda ids, table: torch.nn.functional.embedding(ids, table) * 2)
    return lookup(spoiled(1000, 50257), zeros(1000, 64))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        print("\n".join(CASES))
    else:
        torch = __import__("torch")
        CASES[sys.argv[1]]()
        torch.cuda.synchronize()
