#pragma once

#include <teacup/cluster/replay.hpp>

namespace teacup {

/// What a mocked spout emits. A tuple's message id is its place.
struct SpoutScript {
  struct Line {
    std::string stream;
    Values values;
    Duration pauseBefore = {};
  };

  std::vector<Line> lines = {};
  /// Earlier runs have had this many of the lines. A spout that goes back to checkpoints asks its state instead.
  std::size_t alreadyEmitted = 0;
  bool finishes = true;
  bool replaysFailed = false;
};

/// Puts a spout that runs the script in the place of the topology's own.
void mockSpout(ComponentSpec& spout, SpoutScript script);
/// Puts any spout that can go back to a checkpoint in the place of the topology's own.
void replaceSpout(ComponentSpec& spout, ComponentFactory factory);
/// Throws teacup::Error unless a spout of the topology can emit those tuples on that stream.
void checkMockedSource(const StormTopology& topology, const GlobalStreamId& source,
                       const std::vector<Values>& tuples);

}  // namespace teacup
