// Calls of the HIP runtime, each beside what HIP's reference says that it does. The argument names a case.
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <string>
#include <thread>
#include <vector>

#include <hip/hip_ext.h>
#include <hip/hip_runtime.h>
#include <pmmintrin.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXPECT(condition) ((condition) ? void() : fail(__LINE__, #condition))
#define OK(call) EXPECT((call) == hipSuccess)

void fail(int line, const char* what) {
  std::printf("line %d: not %s\n", line, what);
  std::exit(9);
}

__device__ int counter;
__constant__ int factors[2];
__managed__ int shared_total = 5;

__global__ void add(int* data, int amount) { data[blockIdx.x * blockDim.x + threadIdx.x] += amount; }
__global__ void number(int* data) { data[blockIdx.x * blockDim.x + threadIdx.x] = threadIdx.x; }
__global__ void halve(float* value) { *value /= 2; }
__global__ void __launch_bounds__(64) bounded() {}
__global__ void spin(const int* trips, int* out) {
  for (int trip = *trips; trip > 0; --trip) atomicAdd(out, trip);
}
__global__ void use_variables() {
  counter += factors[1];
  shared_total += counter;
}
__global__ void racy(int* out) {
  __shared__ int cells[128];
  cells[threadIdx.x] = threadIdx.x + 1;
  out[threadIdx.x] = cells[127 - threadIdx.x];
}

struct Rows {
  int* const* table;
  int count;
  const int* bias;
};

__global__ void sum_rows(Rows rows, int* out, const int* same) {
  int sum = *rows.bias * factors[0] + same[threadIdx.x];
  for (int row = 0; row < rows.count; ++row) sum += rows.table[row][threadIdx.x];
  out[threadIdx.x] = sum;
}

int* ints(int count, int value = 0) {
  int* data = nullptr;
  OK(hipMalloc(&data, count * sizeof(int)));
  OK(hipMemsetD32(data, value, count));
  return data;
}

int read(const int* from) {
  int value = 0;
  OK(hipMemcpy(&value, from, sizeof value, hipMemcpyDefault));
  return value;
}

float elapsed_us(hipEvent_t start, hipEvent_t stop) {
  float milliseconds = 0;
  OK(hipEventSynchronize(stop));
  OK(hipEventElapsedTime(&milliseconds, start, stop));
  return 1000 * milliseconds;
}

// The figures are AMD's for MI300X.
void queries() {
  hipDeviceProp_t device;
  OK(hipGetDeviceProperties(&device, 0));
  EXPECT(device.multiProcessorCount == 304 && device.warpSize == 64 && device.clockRate == 2'100'000);
  EXPECT(device.totalGlobalMem == 192UL << 30 && device.sharedMemPerBlock == 65536 && device.l2CacheSize == 4 << 20);
  EXPECT(device.major == 9 && device.minor == 4 && std::strncmp(device.gcnArchName, "gfx942:", 7) == 0);
  EXPECT(device.maxThreadsPerMultiProcessor == 2048 && device.maxThreadsDim[2] == 1024 &&
         device.memoryBusWidth == 8192);
  EXPECT(device.cooperativeLaunch && device.managedMemory && device.arch.hasDoubles && !device.arch.hasFunnelShift);
  int value = 0, grid = 0;
  OK(hipDeviceGetAttribute(&value, hipDeviceAttributeMultiprocessorCount, 0));
  EXPECT(value == 304);
  EXPECT(hipSetDevice(1) == hipErrorInvalidDevice);
  OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&value, add, 256, 20'000));
  EXPECT(value == 3);
  OK(hipOccupancyMaxPotentialBlockSize(&grid, &value, add, 0, 0));
  EXPECT(value == 1024 && grid == 608);
  EXPECT(hipPeekAtLastError() == hipErrorInvalidDevice && hipGetLastError() == hipErrorInvalidDevice);
  OK(hipGetLastError());
  EXPECT(std::string(hipGetErrorString(hipErrorOutOfMemory)) == "out of memory");
}

void memory() {
  int *data = ints(256, 7), *pinned = nullptr, *managed = nullptr;
  void* huge = &data;
  EXPECT(hipMalloc(&huge, 200UL << 30) == hipErrorOutOfMemory && huge == nullptr);
  OK(hipMalloc(&huge, 100UL << 30));
  OK(hipMemset(static_cast<char*>(huge) + (99UL << 30), 0, 1 << 30));
  OK(hipFree(huge));
  EXPECT(hipFree(huge) == hipErrorInvalidValue && hipFree(data + 1) == hipErrorInvalidValue);
  int host[256] = {};
  EXPECT(hipMemcpy(host, data + 1, sizeof host, hipMemcpyDeviceToHost) == hipErrorInvalidValue);
  OK(hipMemcpy2D(host, 16, data, 64, 8, 3, hipMemcpyDeviceToHost));
  EXPECT(host[1] == 7 && host[2] == 0 && host[9] == 7 && host[12] == 0);
  EXPECT(hipMemcpy2D(host, 4, data, 64, 8, 3, hipMemcpyDeviceToHost) == hipErrorInvalidPitchValue);

  OK(hipHostMalloc(&pinned, 256));
  OK(hipMallocManaged(&managed, 256));
  OK(hipHostRegister(host, sizeof host, 0));
  EXPECT(hipHostRegister(host + 8, 4, 0) == hipErrorHostMemoryAlreadyRegistered);
  for (int* shared : {pinned, managed, host}) {
    for (int round = 0; round < 4; ++round) {
      shared[63] = round;
      add<<<1, 64>>>(shared, 2);
      OK(hipDeviceSynchronize());
      EXPECT(shared[63] == round + 2);
    }
  }
  OK(hipHostUnregister(host));

  const int three = 3;
  OK(hipMemcpyToSymbol(factors, &three, 4, 4));
  EXPECT(hipMemcpyToSymbol(factors, &three, 4, 8) == hipErrorInvalidValue);
  for (int round = 0; round < 2; ++round) use_variables<<<1, 1>>>();
  OK(hipMemcpyFromSymbol(host, counter, 4));
  EXPECT(host[0] == 6 && shared_total == 14);

  // The smallest normal float, halved on a host that flushes denormals.
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
  int* tiny = ints(1, 0x00800000);
  halve<<<1, 1>>>(reinterpret_cast<float*>(tiny));
  EXPECT(read(tiny) == 0x00400000);
}

void bad_launches() {
  int* data = ints(64);
  add<<<0, 64>>>(data, 1);
  EXPECT(hipGetLastError() == hipErrorInvalidConfiguration);
  add<<<1, 2048>>>(data, 1);
  EXPECT(hipGetLastError() == hipErrorInvalidConfiguration);
  bounded<<<1, 128>>>();
  EXPECT(hipGetLastError() == hipErrorLaunchFailure);
  EXPECT(hipLaunchCooperativeKernel(bounded, 100'000, 64, nullptr, 0, nullptr) == hipErrorCooperativeLaunchTooLarge);
  hipIpcMemHandle_t handle;
  EXPECT(hipIpcGetMemHandle(&handle, data) == hipErrorNotSupported);
}

void streams() {
  int* data = ints(64);
  hipStream_t first, second;
  hipEvent_t start, stop, untimed;
  OK(hipStreamCreateWithFlags(&first, hipStreamNonBlocking));
  OK(hipStreamCreateWithFlags(&second, hipStreamNonBlocking));
  OK(hipEventCreate(&start));
  OK(hipEventCreate(&stop));
  OK(hipEventCreateWithFlags(&untimed, hipEventDisableTiming));
  float milliseconds = 0;
  EXPECT(hipEventElapsedTime(&milliseconds, start, stop) == hipErrorInvalidHandle);

  // The callback holds its stream, and through an event the other, until this thread lets it go.
  std::atomic<bool> released = false;
  const auto hold = [](hipStream_t, hipError_t, void* flag) {
    while (!*static_cast<std::atomic<bool>*>(flag)) std::this_thread::yield();
  };
  OK(hipStreamAddCallback(first, hold, &released, 0));
  OK(hipEventRecord(untimed, first));
  OK(hipStreamWaitEvent(second, untimed, 0));
  hipExtLaunchKernelGGL(add, 1, 64, 0, second, start, stop, 0, data, 5);
  EXPECT(hipStreamQuery(second) == hipErrorNotReady && read(data) == 0);
  released = true;
  EXPECT(elapsed_us(start, stop) > 1 && read(data) == 5);
  EXPECT(hipEventElapsedTime(&milliseconds, start, untimed) == hipErrorInvalidHandle);

  std::vector<std::thread> threads;
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([] {
      int* own = ints(64);
      for (int round = 0; round < 3; ++round) add<<<1, 64, 0, hipStreamPerThread>>>(own, 1);
      EXPECT(read(own) == 3);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

void graphs() {
  int *data = ints(64), *other = ints(64);
  hipStream_t stream, side;
  hipEvent_t event;
  hipGraph_t graph;
  hipGraphExec_t executable;
  OK(hipStreamCreate(&stream));
  OK(hipStreamCreate(&side));
  OK(hipEventCreate(&event));
  const auto capture = [&](bool joins) {
    OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    add<<<1, 64, 0, stream>>>(data, 1);
    OK(hipEventRecord(event, stream));
    OK(hipStreamWaitEvent(side, event, 0));
    OK(hipMemcpyAsync(other, data, 256, hipMemcpyDeviceToDevice, side));
    OK(hipEventRecord(event, side));
    if (joins) OK(hipStreamWaitEvent(stream, event, 0));
    return hipStreamEndCapture(stream, &graph);
  };
  EXPECT(capture(false) == hipErrorStreamCaptureUnjoined);
  OK(capture(true));
  EXPECT(read(data) == 0);

  hipGraphNode_t nodes[2], added;
  std::size_t count = 2;
  OK(hipGraphGetNodes(graph, nodes, &count));
  int amount = 10;
  void* arguments[] = {&other, &amount};
  hipKernelNodeParams parameters{dim3(64), nullptr, reinterpret_cast<void*>(add), dim3(1), arguments, 0};
  OK(hipGraphAddKernelNode(&added, graph, nodes + 1, 1, &parameters));
  OK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
  amount = 20;
  OK(hipGraphLaunch(executable, stream));
  EXPECT(read(other) == 11);
  OK(hipGraphExecKernelNodeSetParams(executable, added, &parameters));
  OK(hipGraphDestroy(graph));
  OK(hipGraphLaunch(executable, stream));
  EXPECT(read(other) == 22);

  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  EXPECT(hipStreamSynchronize(stream) == hipErrorStreamCaptureUnsupported);
  EXPECT(hipStreamEndCapture(stream, &graph) == hipErrorStreamCaptureInvalidated && graph == nullptr);
}

/// `file` holds axpy.
void modules(const char* file) {
  hipModule_t module;
  hipFunction_t axpy;
  EXPECT(hipModuleLoad(&module, "absent.hsaco") == hipErrorFileNotFound);
  EXPECT(hipModuleLoadData(&module, "this is not code at all, but text") == hipErrorInvalidImage);
  std::vector<char> image(1 << 20);
  EXPECT(std::fread(image.data(), 1, image.size(), std::fopen(file, "rb")) > 0);
  OK(hipModuleLoadData(&module, image.data()));
  EXPECT(hipModuleGetFunction(&axpy, module, "axp") == hipErrorNotFound);
  OK(hipModuleGetFunction(&axpy, module, "axpy"));
  int *x = ints(128, 0x3F800000), *y = ints(128);
  float a = 2;
  void* arguments[] = {&x, &a, &y};
  OK(hipModuleLaunchKernel(axpy, 2, 1, 1, 64, 1, 1, 0, nullptr, arguments, nullptr));
  EXPECT(read(y + 127) == 0x40000000);
  OK(hipModuleUnload(module));
  EXPECT(hipModuleLaunchKernel(axpy, 2, 1, 1, 64, 1, 1, 0, nullptr, arguments, nullptr) != hipSuccess);
}

void loops() {
  int *data = ints(4096), *trips = ints(1);
  hipEvent_t start, stop;
  OK(hipEventCreate(&start));
  OK(hipEventCreate(&stop));
  OK(hipEventRecord(start));
  for (int round = 0; round < 1000; ++round) number<<<64, 64>>>(data);
  for (int round = 0; round < 50; ++round) add<<<64, 64>>>(data, 1);
  OK(hipEventRecord(stop));
  EXPECT(read(data + 3) == 53);
  number<<<64, 64>>>(data);
  EXPECT(read(data + 3) == 3);
  for (const int count : {1, 1, 1, 1, 500}) {
    OK(hipMemsetD32(trips, count, 1));
    spin<<<1, 1>>>(trips, data);
  }
  std::printf("%f\n", elapsed_us(start, stop));
}

__global__ void stamp(long long* stamps) {
  const long long start = clock64();
  stamps[0] = *static_cast<volatile long long*>(stamps + 2) + wall_clock64();
  stamps[1] = clock64() - start;
}

void clocks() {
  auto* stamps = reinterpret_cast<long long*>(ints(6));
  long long before = 0;
  for (int round = 0; round < 5; ++round) {
    long long now[2];
    stamp<<<1, 1>>>(stamps);
    OK(hipMemcpy(now, stamps, sizeof now, hipMemcpyDeviceToHost));
    // No launch is shorter than a microsecond, and no load that skips the L1 is as fast as 200 cycles.
    EXPECT(now[0] >= before + 100 && now[1] > 200);
    before = now[0];
  }
}

/// As an autotuner does: each variant is timed after a kernel that empties the caches.
void flushes() {
  int *data = ints(64), *large = ints(1 << 16);
  for (const int variant : {1, 1, 1, 2, 2, 2}) {
    add<<<1 << 10, 64>>>(large, 0);
    add<<<1, 64>>>(data, variant);
  }
}

/// out[i] = 7 * 3 + 100 + 1 + 1 + 2, by way of every kind of pointer.
void pointers() {
  int* both = ints(128, 1);
  int* const rows[] = {both, both + 64, ints(64, 2)};
  int** table = nullptr;
  OK(hipMalloc(&table, sizeof rows));
  OK(hipMemcpy(table, rows, sizeof rows, hipMemcpyHostToDevice));
  const int three = 3, seven = 7;
  int* bias = nullptr;
  OK(hipMemcpyToSymbol(factors, &three, 4));
  OK(hipMemcpyToSymbol(counter, &seven, 4));
  OK(hipGetSymbolAddress(reinterpret_cast<void**>(&bias), counter));
  for (int round = 0; round < 2; ++round) {
    int* out = ints(128, 100);
    sum_rows<<<1, 64>>>({table, 3, bias}, out + 64, out);
    EXPECT(read(out + 127) == 125);
  }
}

void forks() {
  int* data = ints(64);
  add<<<1, 64>>>(data, 1);
  if (fork() == 0) std::exit(hipMemset(data, 0, 4) == hipErrorNotInitialized ? 0 : 1);
  int status = 1;
  wait(&status);
  EXPECT(status == 0 && read(data) == 1);
  if (const pid_t stray = fork()) return void(std::printf("%d\n", stray));
  sleep(100);
}

int main(int /*argc*/, char** argv) {
  const std::string name = argv[1];
  if (name == "calls") {
    for (const auto run : {queries, memory, bad_launches, streams, graphs}) run();
    modules(argv[2]);
  }
  if (name == "loops") loops();
  if (name == "pointers") pointers();
  if (name == "clocks") clocks();
  if (name == "flushes") flushes();
  if (name == "forks") forks();
  if (name == "race") racy<<<1, 128>>>(ints(128));
  if (name != "ends") return 0;

  const std::string how = argv[2];
  int* data = ints(64);
  add<<<1, 64>>>(data, 1);
  std::puts("launched");
  if (how == "freed") OK(hipFree(data));
  if (how == "freed" || how == "beyond") add<<<2, 64>>>(data, 1);
  if (how == "crash") std::raise(SIGSEGV);
  if (how == "interrupt") kill(getppid(), SIGINT), sleep(100);
  return 7;
}
