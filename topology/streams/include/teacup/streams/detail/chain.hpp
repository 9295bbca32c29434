#pragma once

#include <teacup/streams/detail/context.hpp>

// A stream's type lists the steps since the start of its bolt. When a consumer takes its elements, those steps are
// wrapped around the consumer from the last to the first, which makes one object with direct calls all the way. Any
// further consumer of the same stream becomes a tap there.
namespace teacup::streams::detail {

/// A tap is a run of stages that is reached by a virtual call.
class Tap {
 public:
  virtual ~Tap() = default;
  /// Returns an open copy for one task.
  virtual std::shared_ptr<Tap> openCopy(StageContext& context) const = 0;
  virtual void push(const void* element) = 0;
};
std::shared_ptr<Tap> takeOwnership(Tap* tap);

template <class T, class Stages>
class TapOf final : public Tap {
 public:
  explicit TapOf(const Stages& stages) : stages_(stages) {}
  std::shared_ptr<Tap> openCopy(StageContext& context) const override {
    auto* copy = new TapOf(stages_);
    std::shared_ptr<Tap> owner = takeOwnership(copy);
    copy->stages_.open(context);
    return owner;
  }
  void push(const void* element) override { stages_(*static_cast<const T*>(element)); }

 private:
  Stages stages_;
};

/// A fork holds the consumers of one stream.
struct Fork {
  /// It is set once a consumer has been fused with the steps before it. The others are taps.
  bool isFused = false;
  std::vector<std::shared_ptr<const Tap>> taps;
  /// The dashboard shows the stage before the fork under this name, and in the order of these numbers.
  std::string stageName;
  int stageNumber = 0;
};

/// One task's copies of a fork's taps.
class Taps {
 public:
  explicit Taps(std::shared_ptr<const Fork> fork);
  /// The copy is not open.
  Taps(const Taps& other);
  Taps& operator=(const Taps&) = delete;
  ~Taps();

  void open(StageContext& context);
  bool any() const { return any_; }
  void push(const void* element) const;
  const Fork& fork() const { return *fork_; }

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
    elements = &given.elementsOfStage(taps.fork().stageNumber, taps.fork().stageName);
    taps.open(given);
    next.open(given);
  }
  template <class In>
  void operator()(const In& element) {
    step(element, *context, [this](const Out& out) {
      elements->store(elements->load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
      next(out);
      if (taps.any()) [[unlikely]] {
        taps.push(std::addressof(out));
      }
    });
  }

  Step step;
  Taps taps;
  Next next;
  StageContext* context = nullptr;
  /// Only this task writes to the count.
  std::atomic<std::uint64_t>* elements = nullptr;
};

struct Discard {
  void open(StageContext& /*context*/) {}
  template <class In>
  void operator()(const In& /*element*/) const {}
};

/// A chain starts with this. It has no step to fuse with, so each consumer becomes a tap.
struct ChainStart {
  template <class T, class Next>
  void attach(const Next& next) const {
    fork->taps.push_back(takeOwnership(new TapOf<T, Next>(next)));
  }

  std::shared_ptr<Fork> fork;
};

template <class In, class Step, class Before>
struct Link {
  template <class T, class Next>
  void attach(const Next& next) const {
    if (fork->isFused) {
      ChainStart{fork}.attach<T>(next);
      return;
    }
    fork->isFused = true;
    before.template attach<In>(Stage<T, Step, Next>{step, Taps(fork), next});
  }

  Before before;
  Step step;
  std::shared_ptr<Fork> fork;
};

/// Makes the steps run, although all that takes their elements may be taps.
template <class T, class Chain>
void keepRunning(const Chain& chain) {
  if constexpr (!std::same_as<Chain, ChainStart>) {
    if (!chain.fork->isFused) chain.template attach<T>(Discard());
  }
}

}  // namespace teacup::streams::detail
