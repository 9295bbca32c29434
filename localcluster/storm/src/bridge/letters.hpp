#pragma once

#include <map>

#include "bridge/link.hpp"
#include "operator_runtime.hpp"

// A letter may hold a task's whole state, so between workers it goes in parts, of which a JVM holds only so many.
namespace teacup::storm {

struct Letter {
  int sender;
  detail::OperatorRuntime::Message message;
};

/// The frames of its parts. `id` tells it from the sender's other letters.
std::string framesOf(const Letter& letter, int receiver, std::uint64_t id);

/// Puts the parts together. A letter of which one is missing is lost.
class LetterAssembly {
 public:
  /// With the rest of a frame, after its receiver. Gives the letter if that was its last part.
  std::optional<Letter> add(int receiver, WireReader& frame);

 private:
  struct Begun {
    std::uint64_t id = 0;
    std::string bytes;
  };
  std::map<std::pair<int, int>, Begun> begun_;
};

}  // namespace teacup::storm
