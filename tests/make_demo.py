"""Write examples/labels.nvcudmp.gz: a model dump of label_loss in kernels/asserts.cu."""

import gzip
import tempfile
from pathlib import Path

from model.assert_cases import labels_from_one
from model.shape import Skip
from support.cases import stage
from support.product import DEMO

with tempfile.TemporaryDirectory() as folder:
    path, _ = stage(
        labels_from_one,
        Path(folder),
        driver=580,
        skip=Skip.NONRELOCATED_ELF_IMAGES,
        pooled=False,
        device=0,
        devices=1,
        other_modules=0,
        other_warps=0,
    )
    DEMO.write_bytes(gzip.compress(path.read_bytes(), mtime=0))
