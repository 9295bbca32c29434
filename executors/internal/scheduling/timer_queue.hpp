#pragma once

#include <teacup/time.hpp>

#include <boost/intrusive/set.hpp>

namespace teacup {

/// The base of what a TimerQueue holds.
struct Timed : boost::intrusive::set_base_hook<> {
  TimePoint deadline = kNever;
  friend bool operator<(const Timed& a, const Timed& b) { return a.deadline < b.deadline; }
};

/// Items by deadline, and among equals by arrival. It does not allocate.
template <class Item>
class TimerQueue {
 public:
  TimePoint earliest() const { return items_.empty() ? kNever : items_.begin()->deadline; }
  /// kNever takes the item out.
  void set(Timed& item, TimePoint deadline) {
    if (item.is_linked()) items_.erase(items_.iterator_to(item));
    item.deadline = deadline;
    if (deadline != kNever) items_.insert(item);
  }
  Item* popDue(TimePoint now) {
    if (items_.empty() || earliest() > now) return nullptr;
    auto& item = static_cast<Item&>(*items_.begin());
    set(item, kNever);
    return &item;
  }

 private:
  boost::intrusive::multiset<Timed> items_;
};

}  // namespace teacup
