#pragma once

#include <teacup/streams/detail/context.hpp>

// A stream's type lists the steps since the start of its bolt. When something takes its elements, those steps are
// put around that from the last to the first, which makes one object with direct calls all the way. Any further
// taker of a stream becomes a tap there.
namespace teacup::streams::detail {

/// Stages that are reached by a virtual call.
class Tap {
 public:
  virtual ~Tap() = default;
  /// One task's own.
  virtual std::shared_ptr<Tap> openCopy(StageContext& context) const = 0;
  virtual void push(const void* element) = 0;
};
std::shared_ptr<Tap> own(Tap* tap);

template <class T, class Stages>
class TapOf final : public Tap {
 public:
  explicit TapOf(const Stages& stages) : stages_(stages) {}
  std::shared_ptr<Tap> openCopy(StageContext& context) const override {
    auto* copy = new TapOf(stages_);
    std::shared_ptr<Tap> owner = own(copy);
    copy->stages_.open(context);
    return owner;
  }
  void push(const void* element) override { stages_(*static_cast<const T*>(element)); }

 private:
  Stages stages_;
};

/// The takers of one stream.
struct Fork {
  /// Whether one of them has been joined to the steps before it.
  bool isFused = false;
  std::vector<std::shared_ptr<const Tap>> taps;
};

/// One task's copies of a fork's taps.
class Taps {
 public:
  explicit Taps(std::shared_ptr<const Fork> fork);
  /// It is not open.
  Taps(const Taps& other);
  Taps& operator=(const Taps&) = delete;
  ~Taps();

  void open(StageContext& context);
  bool any() const { return any_; }
  void push(const void* element) const;

 private:
  std::shared_ptr<const Fork> fork_;
  std::vector<std::shared_ptr<Tap>> open_;
  bool any_ = false;
};

/// `Step` is called with an element, the context, and what takes each `Out` that it makes.
template <class Out, class Step, class Next>
struct Stage {
  void open(StageContext& given) {
    context = &given;
    taps.open(given);
    next.open(given);
  }
  template <class In>
  void operator()(const In& element) {
    step(element, *context, [this](const Out& out) {
      next(out);
      if (taps.any()) [[unlikely]]
        taps.push(std::addressof(out));
    });
  }

  Step step;
  Taps taps;
  Next next;
  StageContext* context = nullptr;
};

struct Discard {
  void open(StageContext& /*context*/) {}
  template <class In>
  void operator()(const In& /*element*/) const {}
};

/// The start of a chain.
struct Port {
  template <class T, class Next>
  void attach(const Next& next) const {
    fork->taps.push_back(own(new TapOf<T, Next>(next)));
  }

  std::shared_ptr<Fork> fork;
};

template <class In, class Step, class Before>
struct Link {
  template <class T, class Next>
  void attach(const Next& next) const {
    if (std::exchange(fork->isFused, true)) return Port{fork}.attach<T>(next);
    before.template attach<In>(Stage<T, Step, Next>{step, Taps(fork), next});
  }

  Before before;
  Step step;
  std::shared_ptr<Fork> fork;
};

/// Makes the steps run, although all that takes their elements may be taps.
template <class T, class Chain>
void keepRunning(const Chain& chain) {
  if constexpr (!std::same_as<Chain, Port>) {
    if (!chain.fork->isFused) chain.template attach<T>(Discard());
  }
}

}  // namespace teacup::streams::detail
