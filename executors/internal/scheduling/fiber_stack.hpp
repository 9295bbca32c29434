#pragma once

#include <cstddef>

namespace teacup {

/// The memory of one fiber's stack, above a guard that faults. Pages that are never touched cost nothing.
class FiberStack {
 public:
  /// Throws teacup::Error if the system refuses it.
  explicit FiberStack(std::size_t bytes);
  FiberStack(const FiberStack&) = delete;
  FiberStack& operator=(const FiberStack&) = delete;
  ~FiberStack();

  char* bottom() const { return mapping_.start + mapping_.guard; }
  std::size_t size() const { return mapping_.size; }
  /// This is safe in a signal handler.
  bool guards(const void* address) const { return address >= mapping_.start && address < bottom(); }

  /// Has the address sanitizer forget the frames that never returned. Call it before the stack serves another
  /// fiber.
  void forgetFrames() const;
  /// This is for a stack that is never used or freed again. The system limits the number of mappings, so it gives
  /// its guard up, and can then merge with its neighbours.
  void retire() const;

 private:
  struct Mapping {
    char* start;
    std::size_t guard;
    std::size_t size;
  };
  class Spares;

  static Mapping map(std::size_t size);

  Mapping mapping_;
};

}  // namespace teacup
