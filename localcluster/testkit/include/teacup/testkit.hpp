#pragma once

// The test kit works under any test framework; included after GoogleTest, it adds the matchers.
#include <teacup/teacup.hpp>
#include <teacup/testkit/complete_topology.hpp>
#include <teacup/testkit/consistency.hpp>
#include <teacup/testkit/exhaust.hpp>
#include <teacup/testkit/explore.hpp>
#include <teacup/testkit/grouping_benchmark.hpp>
#include <teacup/testkit/grouping_prediction.hpp>
#include <teacup/testkit/harness.hpp>
#include <teacup/testkit/scripted_run.hpp>
#include <teacup/testkit/spouts.hpp>

#if defined(GTEST_TEST)
#include <teacup/testkit/gmock.hpp>
#endif
