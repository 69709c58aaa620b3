/* What twins.c hands to the kernels of twins.cu. NVRTC gets this file in front of that one. */
#define TWIN_THREADS 256
#define TWIN_CURVE_SIZE 512
#define TWIN_LUT_SIZE 33

typedef struct {
  /* For a PQ signal, its light and then BT.2390's factor: a value, and the step to the next. */
  float curves[2][TWIN_CURVE_SIZE][2];
  float lut[TWIN_LUT_SIZE * TWIN_LUT_SIZE * TWIN_LUT_SIZE][4];
} TwinTables;

typedef struct {
  /* Frames with unpadded rows. The width is a multiple of 16, and the height of 4. */
  unsigned long long input, output;
  unsigned long long tables;
  int width, height;
  /* Of sharpen. */
  float amount;
  /* Of balance: Y becomes contrast * Y + lift, and U and V turn. */
  float contrast, lift, cosine, sine;
} TwinArgs;
