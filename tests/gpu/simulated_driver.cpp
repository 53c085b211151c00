// A libcuda.so.1 with no GPU behind it, for the real cuda-bindings to load.
//
// Work on a stream is put off until something waits for it, so a missing wait gives wrong data.
// Copies must lie within live allocations, and the kernel is our own source, compiled for the host.

#include <dlfcn.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <unistd.h>

using std::max, std::min;
static struct { int x, y, z; } blockIdx, blockDim, threadIdx;
#define __device__ static
#define __global__
#include "engines/cuda/warp.cu"

enum { OK, INVALID_VALUE, NO_DEVICE = 100, NO_CONTEXT = 201, BAD_HANDLE = 400, NOT_FOUND = 500 };
enum { ILLEGAL_ADDRESS = 700, CAPTURE_UNSUPPORTED = 900 };

using Work = std::function<void()>;
struct Graph { std::vector<Work> nodes; };
struct Stream {
    std::deque<Work> waiting;
    size_t queued = 0, done = 0;
    Graph* capture = nullptr;
    void run(size_t until) {
        for (; done < until; ++done, waiting.pop_front()) waiting.front()();
    }
    int add(Work work) {
        if (capture) capture->nodes.push_back(work);
        else waiting.push_back(work), ++queued;
        return OK;
    }
};
struct Event { Stream* stream = nullptr; size_t position = 0; };
using Allocations = std::map<char*, size_t>;

static Allocations device, pinned;
static std::set<void*> handles;
static std::map<std::string, long> calls;
static long retained, captures, calls_until_failure, uploaded;
static int failure;
static thread_local void* current;

static int enter(const char* name) {
    ++calls[name];
    return calls_until_failure && !--calls_until_failure ? failure : OK;
}
#define CALL if (int status = enter(__func__ + 4)) return status
#define IN_CONTEXT CALL; if (!current || !retained) return NO_CONTEXT
#define BLOCKING IN_CONTEXT; if (captures) return CAPTURE_UNSUPPORTED
#define LIVE(handle) if (!handles.count(handle)) return BAD_HANDLE

template <class T> static int make(T** out, T value = {}) {
    handles.insert(*out = new T(value));
    return OK;
}
template <class T> static int destroy(T* handle) {
    LIVE(handle);
    handles.erase(handle), delete handle;
    return OK;
}
static int allocate(Allocations& kind, char** out, size_t size) {
    if (!size) return INVALID_VALUE;
    kind[*out = (char*)memset(malloc(size), 0xCD, size)] = size;
    return OK;
}
static int release(Allocations& kind, char* address) {
    return kind.erase(address) ? free(address), OK : INVALID_VALUE;
}
static bool holds(Allocations& kind, const char* address, size_t size) {
    auto after = kind.upper_bound((char*)address);
    return after != kind.begin() && (--after, address + size <= after->first + after->second);
}
static void require(bool condition, const char* fault) {
    if (!condition) fprintf(stderr, "simulated CUDA: %s\n", fault), abort();
}
static int copy(Allocations& target, char* to, Allocations& source, char* from, size_t n, Stream* s) {
    LIVE(s);
    auto is_inside = [=, &target, &source] { return holds(target, to, n) && holds(source, from, n); };
    if (!is_inside()) return INVALID_VALUE;
    return s->add([=] { require(is_inside(), "a copy outlived its memory"), memcpy(to, from, n); });
}

extern "C" {
int sim_cuInit(unsigned) {
    CALL;
    const char* visible = getenv("CUDA_VISIBLE_DEVICES");
    return visible && !*visible ? NO_DEVICE : OK;
}
int sim_cuDriverGetVersion(int* version) { return *version = 13020, OK; }
int sim_cuDeviceGet(int* handle, int ordinal) { CALL; return *handle = ordinal, OK; }
int sim_cuDeviceGetName(char* name, int size, int) {
    CALL;
    const char* given = getenv("SIMULATED_GPU");
    return snprintf(name, size, "Simulated %s", given ? given : "Orin"), OK;
}
int sim_cuDeviceGetAttribute(int* value, int attribute, int) {
    CALL;
    return *value = attribute == 75 ? 8 : 7, OK;
}
int sim_cuDevicePrimaryCtxRetain(void** context, int) { CALL; return ++retained, *context = &retained, OK; }
int sim_cuCtxSetCurrent(void* context) { CALL; return current = context, OK; }

int sim_cuMemAlloc(char** out, size_t size) { BLOCKING; return allocate(device, out, size); }
int sim_cuMemFree(char* address) { BLOCKING; return release(device, address); }
int sim_cuMemHostAlloc(char** out, size_t size, unsigned) { BLOCKING; return allocate(pinned, out, size); }
int sim_cuMemFreeHost(char* address) { BLOCKING; return release(pinned, address); }
int sim_cuMemcpyHtoDAsync(char* to, char* from, size_t size, Stream* stream) {
    IN_CONTEXT;
    return uploaded += size, copy(device, to, pinned, from, size, stream);
}
int sim_cuMemcpyDtoHAsync(char* to, char* from, size_t size, Stream* stream) {
    IN_CONTEXT;
    return copy(pinned, to, device, from, size, stream);
}

int sim_cuStreamCreate(Stream** out, unsigned) { IN_CONTEXT; return make(out); }
int sim_cuStreamDestroy(Stream* stream) { IN_CONTEXT; return destroy(stream); }
int sim_cuStreamSynchronize(Stream* stream) {
    BLOCKING; LIVE(stream);
    return stream->run(stream->queued), OK;
}
int sim_cuEventCreate(Event** out, unsigned) { IN_CONTEXT; return make(out); }
int sim_cuEventDestroy(Event* event) { IN_CONTEXT; return destroy(event); }
int sim_cuEventRecord(Event* event, Stream* stream) {
    IN_CONTEXT; LIVE(event); LIVE(stream);
    return *event = {stream, stream->queued}, OK;
}
int sim_cuEventSynchronize(Event* event) {
    BLOCKING; LIVE(event);
    if (event->stream) event->stream->run(event->position);
    return OK;
}
int sim_cuStreamWaitEvent(Stream* stream, Event* event, unsigned) {
    IN_CONTEXT; LIVE(event); LIVE(stream);
    return stream->add([then = *event] { if (then.stream) then.stream->run(then.position); });
}
int sim_cuLaunchHostFunc(Stream* stream, void (*function)(void*), void* argument) {
    IN_CONTEXT; LIVE(stream);
    return stream->add([=] { function(argument); });
}

int sim_cuModuleLoadData(int** out, const char* image) {
    BLOCKING;
    return memcmp(image, "\177ELF", 4) ? INVALID_VALUE : make(out);
}
int sim_cuModuleUnload(int* module) { BLOCKING; return destroy(module); }
int sim_cuModuleGetFunction(int** out, int* module, const char* name) {
    IN_CONTEXT; LIVE(module);
    return *out = module, strcmp(name, "warp") ? NOT_FOUND : OK;
}
int sim_cuLaunchKernel(
    int* kernel, int gx, int gy, int gz, int bx, int by, int bz, unsigned, Stream* stream, void** p, void**
) {
    IN_CONTEXT; LIVE(kernel); LIVE(stream);
    if (bz != 1 || bx * by > 1024) return INVALID_VALUE;
    Job* jobs = *(Job**)p[0];
    float* batch = *(float**)p[1];
    int width = *(int*)p[2], height = *(int*)p[3], channels = *(int*)p[4], edge = *(int*)p[5];
    return stream->add([=] {
        size_t planes = gz * (channels == GREY ? 1 : 3);
        require(holds(device, (char*)jobs, gz * sizeof(Job)), "the jobs are out of bounds");
        require(holds(device, (char*)batch, 4 * planes * width * height), "the batch is out of bounds");
        blockDim = {bx, by, 1};
        for (int z = 0; z < gz; ++z) {
            size_t bytes = 3ul * jobs[z].stride * jobs[z].rows * jobs[z].block_height;
            require(!jobs[z].pixels || holds(device, (char*)jobs[z].pixels, bytes), "a frame is gone");
            for (int y = 0; y < gy * by; ++y)
                for (int x = 0; x < gx * bx; ++x) {
                    blockIdx = {x / bx, y / by, z}, threadIdx = {x % bx, y % by, 0};
                    warp(jobs, batch, width, height, channels, edge);
                }
        }
    });
}

int sim_cuStreamBeginCapture(Stream* stream, int) {
    BLOCKING; LIVE(stream);
    return ++captures, stream->capture = new Graph, OK;
}
int sim_cuStreamEndCapture(Stream* stream, Graph** out) {
    LIVE(stream);
    Graph nodes = *stream->capture;
    delete stream->capture, stream->capture = nullptr, --captures;
    IN_CONTEXT;
    return make(out, nodes);
}
int sim_cuGraphInstantiateWithFlags(Graph** out, Graph* graph, unsigned long long) {
    BLOCKING; LIVE(graph);
    return make(out, *graph);
}
int sim_cuGraphDestroy(Graph* graph) { IN_CONTEXT; return destroy(graph); }
int sim_cuGraphExecDestroy(Graph* graph) { IN_CONTEXT; return destroy(graph); }
int sim_cuGraphLaunch(Graph* graph, Stream* stream) {
    IN_CONTEXT; LIVE(graph); LIVE(stream);
    // For a fault in another process: the test makes this file, and one launch takes it away.
    const char* trigger = getenv("SIMULATED_FAULT_FILE");
    static bool is_spoiled;
    if ((is_spoiled |= trigger && !unlink(trigger))) return ILLEGAL_ADDRESS;
    for (auto& node : graph->nodes) stream->add(node);
    return OK;
}

int cuGetProcAddress_v2(const char* name, void** out, int, uint64_t, int*) {
    *out = dlsym(dlopen("libcuda.so.1", RTLD_NOW), ("sim_" + std::string(name)).c_str());
    return OK;
}
int sim_cuGetProcAddress(const char* name, void** out, int version, uint64_t flags, int* found) {
    if (found) *found = 0;
    return cuGetProcAddress_v2(name, out, version, flags, found);
}

long simulator_objects() { return device.size() + pinned.size() + handles.size(); }
long simulator_uploaded_bytes() { return uploaded; }
long simulator_calls(const char* name) { return calls[name]; }
long simulator_device_bytes() {
    long total = 0;
    for (auto& allocation : device) total += allocation.second;
    return total;
}
// The nth call from now fails. Returns how many calls the last such order was still waiting for.
long simulator_fail(long nth, int status) {
    return failure = status, std::swap(nth, calls_until_failure), nth;
}
}
