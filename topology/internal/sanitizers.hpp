#pragma once

// TEACUP_ASAN(code) and TEACUP_TSAN(code) keep their code only in a build with that sanitizer.
#ifndef __has_feature
#define __has_feature(feature) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>
#define TEACUP_ASAN(...) __VA_ARGS__
#else
#define TEACUP_ASAN(...)
#endif
#if defined(__SANITIZE_THREAD__) || __has_feature(thread_sanitizer)
#include <sanitizer/tsan_interface.h>
#define TEACUP_TSAN(...) __VA_ARGS__
#else
#define TEACUP_TSAN(...)
#endif
