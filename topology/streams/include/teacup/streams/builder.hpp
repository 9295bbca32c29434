#pragma once

#include <teacup/streams/stream.hpp>

/// Typed streams, after Storm's Streams API. docs/streams.md describes them.
namespace teacup::streams {

/// Builds a StormTopology from streams. Misuse throws UsageError.
class StreamBuilder {
 public:
  StreamBuilder();
  StreamBuilder(const StreamBuilder&) = delete;
  StreamBuilder& operator=(const StreamBuilder&) = delete;
  ~StreamBuilder();

  /// Returns a stream of what `mapper` makes of each tuple of a spout's default stream. The spout, which is
  /// anything that TopologyBuilder::setSpout() takes, and the first stages each have `parallelism` tasks.
  template <class Spout, class Mapper>
    requires(!std::integral<Mapper>)
  auto newStream(std::string_view id, Spout&& spout, Mapper mapper, int parallelism = 1) {
    topology().setSpout(id, std::forward<Spout>(spout), parallelism);
    return streamOf({std::string(id)}, std::move(mapper), parallelism);
  }
  /// Without a mapper, the elements are the tuples themselves.
  template <class Spout>
  auto newStream(std::string_view id, Spout&& spout, int parallelism = 1) {
    return newStream(id, std::forward<Spout>(spout), std::identity(), parallelism);
  }
  /// Without an id, the spouts are named "spout1", "spout2" and so on.
  template <class Spout, class... Rest>
    requires(!std::convertible_to<Spout, std::string_view>)
  auto newStream(Spout&& spout, Rest... rest) {
    return newStream(nextSpoutId(), std::forward<Spout>(spout), std::move(rest)...);
  }
  /// Works like newStream(), but reads any stream of a spout or a bolt in topology().
  template <class Mapper>
  auto streamOf(const GlobalStreamId& source, Mapper mapper, int parallelism = 1) {
    if constexpr (std::invocable<Mapper&, const Tuple&>) {
      return detail::readFrom(detail::StreamNode::subscribe(plan_, source, parallelism),
                              detail::Read<Mapper>{std::move(mapper)});
    } else {
      static_assert(detail::kAlwaysFalse<Mapper>,
                    "newStream needs a mapper that takes a const Tuple&, such as ValueMapper<T>(0)");
      return detail::InvalidStream();
    }
  }

  /// Returns the builder underneath, for ordinary spouts and bolts, hooks and the state provider.
  TopologyBuilder& topology();
  /// Returns the builder's own layer of the config.
  Config& conf() { return topology().conf(); }

  /// Refuses a stream that leads nowhere, and a window that no aggregate follows. No stream may change after it.
  StormTopology build();

 private:
  std::string nextSpoutId();

  std::shared_ptr<detail::Plan> plan_;
};

}  // namespace teacup::streams
