#pragma once

#include <teacup/time.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace teacup::storm {

/// Flow control for the tuples that one task has on their way to another. Storm bounds its queues in tuples only,
/// and so generously that large ones would fill a worker's heap, and a slow bolt's would time out. So the sender
/// puts probes among its tuples, and the receiver sends each back when it comes to it.
class SendWindow {
 public:
  struct Limits {
    std::uint64_t bytes, tuples;
    /// The window is sized so that a tuple waits at most this long for its receiver.
    Duration wait;
  };

  SendWindow(Limits limits, std::uint64_t firstProbe) : limits_(limits), lastProbe_(firstProbe) {}

  void charge(std::size_t bytes) {
    sent_.bytes += bytes;
    ++sent_.tuples;
  }
  bool isFull() const { return since(returned_).bytes >= limits_.bytes || since(returned_).tuples >= tuples_; }
  bool needsProbe() const {
    constexpr std::uint64_t kParts = 4;
    return since(probed_).bytes * kParts >= limits_.bytes || since(probed_).tuples * kParts >= tuples_;
  }
  /// Returns the id of a probe that follows all that has been sent. If nothing has been sent since the last probe,
  /// its id is returned again, because that probe may have been lost.
  std::uint64_t probe(TimePoint now) {
    if (since(probed_).tuples != 0) {
      ++lastProbe_;
      probed_ = sent_;
      probes_.push_back({lastProbe_, sent_, since(returned_).tuples, now});
    }
    return lastProbe_;
  }
  void onReturn(std::uint64_t id, TimePoint now) {
    constexpr double kFewest = 4;
    const auto probe = std::ranges::find(probes_, id, &Probe::id);
    if (probe == probes_.end()) return;
    const Duration roundTrip = std::max(now - probe->time, Duration(1));
    const double speed = static_cast<double>(probe->ahead) / static_cast<double>(roundTrip.count());
    const double wanted = speed * static_cast<double>(limits_.wait.count());
    const double most = std::max(kFewest, static_cast<double>(std::min(limits_.tuples, 2 * tuples_)));
    tuples_ = static_cast<std::uint64_t>(std::clamp(wanted, kFewest, most));
    returned_ = probe->after;
    probes_.erase(probes_.begin(), probe + 1);
  }

 private:
  struct Amount {
    std::uint64_t bytes = 0, tuples = 0;
  };
  struct Probe {
    std::uint64_t id;
    Amount after;
    /// This many tuples were on their way when the probe was sent.
    std::uint64_t ahead;
    TimePoint time;
  };

  Amount since(const Amount& then) const { return {sent_.bytes - then.bytes, sent_.tuples - then.tuples}; }

  Limits limits_;
  std::uint64_t lastProbe_;
  std::uint64_t tuples_ = 8;
  Amount sent_, probed_, returned_;
  std::vector<Probe> probes_;
};

}  // namespace teacup::storm
