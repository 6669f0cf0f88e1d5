// Allocates through PyTorch's own CUDA allocator, and prints the addresses.
#include <c10/cuda/CUDACachingAllocator.h>

#include <cstdio>

extern "C" void use_allocator() {
  namespace cache = c10::cuda::CUDACachingAllocator;
  cache::init(1);
  void *kept = cache::raw_alloc(1000), *freed = cache::raw_alloc(3 << 20);
  cache::raw_delete(freed);
  std::printf("%p %p\n", kept, freed);
}
