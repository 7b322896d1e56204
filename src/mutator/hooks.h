#pragma once

#include <cstddef>
#include <cstdint>

// What libFuzzer and AFL++ look for by name.
#pragma GCC visibility push(default)
extern "C" {

size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t* data, size_t size, const uint8_t* other, size_t other_size,
                                 uint8_t* out, size_t max_size, unsigned seed);

void* afl_custom_init(void* afl, unsigned seed);
size_t afl_custom_fuzz(void* session, uint8_t* data, size_t size, uint8_t** out, uint8_t* other, size_t other_size,
                       size_t max_size);
void afl_custom_deinit(void* session);
// These three ask for no trimming. Without them AFL++ cuts bytes out of its queue's modules.
int32_t afl_custom_init_trim(void* session, uint8_t* data, size_t size);
size_t afl_custom_trim(void* session, uint8_t** out);
int32_t afl_custom_post_trim(void* session, unsigned char success);
}
#pragma GCC visibility pop
