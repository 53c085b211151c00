// A batch of views of RGB frames to a model's input: warp, resize, channel order and layout.
// It follows `engines.engine.render_input`, and averages blocks where that halves the frame.

struct Job {  // as `JOB` in warp.py
    const unsigned char* pixels;  // null for a place in the batch that no view fills
    int stride;                   // of the frame, in pixels
    int columns, rows;            // of blocks
    int block_width, block_height;
    float matrix[9];  // from an index of the output to one of the blocks
};

enum Channels { RGB, BGR, GREY };

__device__ void add_block(const Job& job, int column, int row, float weight, int edge, float* rgb) {
    const int inside_column = min(max(column, 0), job.columns - 1);
    const int inside_row = min(max(row, 0), job.rows - 1);
    if (weight == 0 || !(edge || (column == inside_column && row == inside_row))) return;
    unsigned long long sums[3] = {0, 0, 0};
    for (int y = 0; y < job.block_height; ++y) {
        const long long line = (long long)inside_row * job.block_height + y;
        const unsigned char* pixel =
            job.pixels + 3 * (line * job.stride + inside_column * job.block_width);
        unsigned red = 0, green = 0, blue = 0;
        for (int x = 0; x < job.block_width; ++x, pixel += 3) {
            red += pixel[0], green += pixel[1], blue += pixel[2];
        }
        sums[0] += red, sums[1] += green, sums[2] += blue;
    }
    weight /= (float)job.block_width * job.block_height;
    for (int channel = 0; channel < 3; ++channel) rgb[channel] += weight * sums[channel];
}

extern "C" __global__ void warp(
    const Job* jobs, float* batch, int width, int height, int channels, int edge
) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    const Job job = jobs[blockIdx.z];
    float rgb[3] = {0, 0, 0};
    if (job.pixels) {
        const float* m = job.matrix;
        const float depth = m[6] * x + m[7] * y + m[8];
        // The bounds keep the casts defined, and fmaxf turns a NaN into its other argument.
        const float u = fminf(fmaxf((m[0] * x + m[1] * y + m[2]) / depth, -1), job.columns);
        const float v = fminf(fmaxf((m[3] * x + m[4] * y + m[5]) / depth, -1), job.rows);
        const int column = (int)floorf(u), row = (int)floorf(v);
        const float right = u - column, down = v - row;
        add_block(job, column, row, (1 - right) * (1 - down), edge, rgb);
        add_block(job, column + 1, row, right * (1 - down), edge, rgb);
        add_block(job, column, row + 1, (1 - right) * down, edge, rgb);
        add_block(job, column + 1, row + 1, right * down, edge, rgb);
        for (int channel = 0; channel < 3; ++channel) rgb[channel] = rintf(rgb[channel]);
    }
    const long long plane = (long long)width * height;
    float* out = batch + blockIdx.z * (channels == GREY ? 1 : 3) * plane + y * width + x;
    if (channels == GREY) {
        *out = rintf(0.299f * rgb[0] + 0.587f * rgb[1] + 0.114f * rgb[2]);
    } else {
        out[0] = channels == BGR ? rgb[2] : rgb[0];
        out[plane] = rgb[1];
        out[2 * plane] = channels == BGR ? rgb[0] : rgb[2];
    }
}
