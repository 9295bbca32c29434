#pragma once

// This header includes all that a topology program needs.
#include <teacup/async/async_bolt.hpp>
#include <teacup/batches/batch.hpp>
#include <teacup/cluster/local_cluster.hpp>
#include <teacup/cluster/run.hpp>
#include <teacup/cluster/storm_submitter.hpp>
#include <teacup/components/basic_bolt.hpp>
#include <teacup/components/column_bolt.hpp>
#include <teacup/components/context.hpp>
#include <teacup/errors.hpp>
#include <teacup/graph/builder.hpp>
#include <teacup/graph/dot.hpp>
#include <teacup/graph/registry.hpp>
#include <teacup/runtime/clock.hpp>
#include <teacup/shell/shell_components.hpp>
#include <teacup/state/state_provider.hpp>
#include <teacup/state/stateful_bolt.hpp>
#include <teacup/state_spouts/state_spout.hpp>
#include <teacup/values/structs.hpp>
#include <teacup/values/value_table.hpp>
#include <teacup/values/words.hpp>
#include <teacup/windows/time_format.hpp>
#include <teacup/windows/windowed_bolt.hpp>

#include <iostream>
