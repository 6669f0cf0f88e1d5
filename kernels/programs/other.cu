// Stops for a reason other than an assert or an access. Run it with no argument for the list.
#include "../other.cu"
#include "plant.cuh"

#include <unistd.h>

static void trap() {
  std::vector<int> values(ITEMS);
  values[VICTIM] = -1;
  plant_text("class", "exec.trap");
  plant_thread(VICTIM);
  trap_on_negative<<<BLOCKS, THREADS>>>(zeros<int>(), on_gpu(values), ITEMS);
}

static void stack_overflow() {
  std::vector<int> parents(ITEMS, -1);
  parents[VICTIM] = VICTIM;
  plant_text("class", "exec.stack-overflow");
  plant_thread(VICTIM);
  walk_to_root<<<BLOCKS, THREADS>>>(zeros<int>(), on_gpu(parents), ITEMS);
}

// Waits for a request for a dump, and gives up after 15 seconds.
static void hang() {
  int *flag;
  cudaMallocHost(&flag, sizeof(int));
  *flag = 0;
  plant_text("class", "exec.no-exception");
  wait_for_flag<<<2, 64>>>(zeros<int>(), flag);
  puts("waiting");
  sleep(15);
  *flag = 1;
}

int main(int argc, char **argv) {
  return run_case(argc, argv, {{"trap", trap}, {"stack-overflow", stack_overflow}, {"hang", hang}});
}
