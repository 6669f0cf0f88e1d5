// Fails a device-side assert. Run it with no argument for the list of cases.
#include "../assert_forms.cu"
#include "../asserts.cu"
#include "plant.cuh"

static void plant_check(const char *condition, int bound, int item = VICTIM) {
  plant_text("assert.condition", condition);
  plant_text("assert.bound", std::to_string(bound));
  plant_thread(item);
}

static int *bad_ids(int bad = 4321) { return spoiled(below<int>(ROWS), 2, bad); }

static void labels() {
  std::vector<int64_t> values = below<int64_t>(10);
  for (int64_t &label : values) label++;
  plant_text("offenders.0.value", "10");
  plant_text("assert.bound", "10");
  plant_number("offenders.0.argument", 2);
  plant_hint("labels-start-at-one");
  label_loss<<<1, 32>>>(zeros(), zeros(ITEMS * 10), on_gpu(values), ITEMS, 10, -100);
}

static void in_a_loop() {
  plant_check("label >= 0 && label < n_classes", 10, VICTIM % 32);
  label_loss<<<1, 32>>>(zeros(), zeros(ITEMS * 10), spoiled(below<int64_t>(10), 2, 77), ITEMS, 10, -100);
}

static void token() {
  plant_check("id >= 0 && id < table_size", ROWS);
  lookup<<<BLOCKS, THREADS>>>(zeros(), zeros(), bad_ids(), ITEMS, ROWS);
}

static void managed() {
  int *ids;
  cudaMallocManaged(&ids, ITEMS * sizeof(int));
  for (int i = 0; i < ITEMS; i++) ids[i] = i == VICTIM ? -7 : i;
  plant_check("id >= 0 && id < table_size", ROWS);
  plant_text("offenders.0.value", "-7");
  plant_number("offenders.0.index", VICTIM);
  lookup<<<BLOCKS, THREADS>>>(zeros(), zeros(), ids, ITEMS, ROWS);
}

static void in_a_graph() {
  float *out = zeros(), *table = zeros();
  int *ids = bad_ids();
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t runnable;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  lookup<<<BLOCKS, THREADS, 0, stream>>>(out, table, ids, ITEMS, ROWS);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiateWithFlags(&runnable, graph, 0);
  plant_check("id >= 0 && id < table_size", ROWS);
  cudaGraphLaunch(runnable, stream);
}

static void flood() {
  const int count = 1 << 15;
  plant_text("offenders.0.value", "5000");
  plant_number("offender_count", count);
  lookup<<<count / THREADS, THREADS>>>(zeros(count), zeros(), on_gpu(std::vector<int>(count, 5000)), count, ROWS);
}

static void void_label() {
  plant_text("assert.bound", "21");
  plant_hint("void-label");
  pixel_weights<<<dim3(2, 2), dim3(16, 8)>>>(zeros(), spoiled(below<uint8_t>(21), 1, 255), zeros(), 32, 16, 21);
}

static void not_finite() {
  plant_thread(VICTIM);
  plant_hint("not-finite");
  bernoulli_variance<<<BLOCKS, THREADS>>>(zeros(), spoiled(std::vector<float>(ITEMS, 0.25f), 1, NAN), ITEMS);
}

static void in_a_struct() {
  plant_check("token >= 0 && token < batch.vocabulary", ROWS);
  score_tokens<<<BLOCKS, THREADS>>>(zeros(), {ITEMS, ROWS, zeros(), spoiled(below<int64_t>(ROWS), 1, 50257)});
}

static void in_a_callee() {
  plant_check("slot >= 0 && slot < slots", ROWS);
  lookup_by_call<<<BLOCKS, THREADS>>>(zeros(), zeros(), bad_ids(), ITEMS, ROWS);
}

static void inlined() {
  plant_check("position >= 0 && position < length", ROWS);
  lookup_inlined<<<BLOCKS, THREADS>>>(zeros(), zeros(), bad_ids(-3), ITEMS, ROWS);
}

static void through_shared() {
  plant_text("assert.condition", "entry >= 0 && entry < size");
  plant_text("perhaps", "offenders");
  lookup_reversed<<<ITEMS / 64, 64>>>(zeros(), zeros(), bad_ids(), ITEMS, ROWS);
}

static void on_an_argument() {
  plant_text("assert.condition", "head_size % 8 == 0");
  scale_heads<<<1, 32>>>(zeros(), 32, 12);
}

static void half_float() {
  plant_check("x >= 0 && x <= limit", 6);
  typed_real<<<BLOCKS, THREADS>>>(zeros(), (const __half *)spoiled(std::vector<__half>(ITEMS, __half(1.0f)), 1, 7.5), ITEMS, 6.0f);
}

static void vectorised() {
  plant_check("max(max(q.x, q.y), max(q.z, q.w)) < rows", ROWS, VICTIM / 4);
  four_at_once<<<1, THREADS>>>(zeros(), zeros(), bad_ids(), ITEMS / 4, ROWS);
}

static void transformed() {
  plant_thread(VICTIM);
  shifted<<<BLOCKS, THREADS>>>(zeros(), zeros(), spoiled(below<int>(400), 2, 777), ITEMS, ROWS, 5);
}

int main(int argc, char **argv) {
  return run_case(argc, argv, {
    {"token", token}, {"labels", labels}, {"in-a-loop", in_a_loop}, {"managed", managed},
    {"in-a-graph", in_a_graph}, {"flood", flood}, {"void-label", void_label}, {"not-finite", not_finite},
    {"in-a-struct", in_a_struct}, {"in-a-callee", in_a_callee}, {"inlined", inlined},
    {"through-shared", through_shared}, {"on-an-argument", on_an_argument}, {"half-float", half_float},
    {"vectorised", vectorised}, {"transformed", transformed},
  });
}
