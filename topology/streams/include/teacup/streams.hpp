#pragma once

// The typed API: docs/streams.md describes it.
#include <teacup/streams/builder.hpp>
#include <teacup/streams/mappers.hpp>
