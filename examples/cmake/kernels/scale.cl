#include "factor.h"

__kernel void scale(__global float *values) {
    values[get_global_id(0)] *= FACTOR;
}
