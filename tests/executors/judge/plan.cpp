#include "tests/executors/judge/plan.hpp"

#include <teacup/text.hpp>

namespace teacup::tests::judge {
namespace {

constexpr TupleId kRounds = 4;

TupleId drawId(Random& random, TupleId roundsLeft) {
  // Few enough that keys repeat, and some beyond 32 bits or below zero, where Java's hash folds and goes negative.
  const auto small = static_cast<TupleId>(random.below(500));
  return (random.below(4) == 0 ? (small - 250) * 0x1234567891 : small) * kRounds + roundsLeft;
}

std::string textOf(Random& random, std::size_t length, bool asciiOnly) {
  std::string text = asciiOnly || length < 6 ? "" : "é😀";
  while (text.size() < std::min<std::size_t>(length, 40)) text += static_cast<char>('a' + random.below(26));
  text.resize(length, static_cast<char>('A' + random.below(26)));
  return text;
}

template <class Choice>
Choice oneOf(Random& random, std::initializer_list<Choice> choices) {
  return choices.begin()[random.below(choices.size())];
}
int upTo(Random& random, std::size_t most) { return 1 + static_cast<int>(random.below(most)); }

StreamPlan randomStream(Random& random, std::string name) {
  return {std::move(name), oneOf<std::size_t>(random, {1, 1, 2, 2, 3, 6}),
          oneOf<std::size_t>(random, {0, 0, 0, 1, 20, 36, 61}), random.below(4) != 0, random.below(3) == 0};
}

InputPlan randomInput(Random& random, const Plan& plan, std::size_t source, std::size_t stream) {
  using Kind = Grouping::Kind;
  const StreamPlan& chosen = plan.components[source].streams[stream];
  if (chosen.direct) return {source, stream, Kind::Direct, {}};
  const Kind kind = oneOf(
      random, {Kind::Shuffle, Kind::Shuffle, Kind::Fields, Kind::Fields, Kind::Fields, Kind::Global, Kind::All,
               Kind::None, Kind::LocalOrShuffle, Kind::LocalFirst, Kind::PartialKey, Kind::HotKey, Kind::Custom});
  if (kind != Kind::Fields && kind != Kind::PartialKey && kind != Kind::HotKey) return {source, stream, kind, {}};
  using Places = std::vector<std::size_t>;
  return {source, stream, kind, chosen.width == 1 ? Places{0} : oneOf<Places>(random, {{0}, {1}, {0, 1}, {1, 0}})};
}

void subscribe(Random& random, Plan& plan, std::size_t bolt, std::size_t source, std::size_t stream) {
  std::vector<InputPlan>& inputs = plan.components[bolt].inputs;
  const auto isSame = [&](const InputPlan& input) { return input.source == source && input.stream == stream; };
  if (std::ranges::none_of(inputs, isSame)) inputs.push_back(randomInput(random, plan, source, stream));
}

void addCycle(Random& random, Plan& plan, std::size_t firstBolt) {
  const std::size_t from = firstBolt + random.below(plan.components.size() - firstBolt);
  const std::size_t to = firstBolt + random.below(from - firstBolt + 1);
  plan.components[from].streams.push_back(randomStream(random, "back"));
  plan.components[from].streams.back().back = true;
  subscribe(random, plan, to, from, plan.components[from].streams.size() - 1);
  // A flush goes round a cycle only once, so a bolt there must not wait for one.
  for (std::size_t bolt = to; bolt <= from; ++bolt) {
    if (plan.components[bolt].style == Style::Gathering) plan.components[bolt].style = Style::Rich;
  }
}

}  // namespace

Fields StreamPlan::fields() const {
  std::vector<std::string> names(width);
  for (std::size_t i = 0; i < width; ++i) names[i] = text::cat("f", i);
  return Fields(names);
}

Values StreamPlan::valuesOf(TupleId id) const {
  Random random(static_cast<std::uint64_t>(id));
  const std::string digits = text::cat(id, " ");
  Values values{idLength == 0
                    ? Value(id)
                    : Value(digits + textOf(random, idLength - std::min(idLength, digits.size()), asciiOnly))};
  while (values.size() < width) {
    const std::size_t length =
        hasLargeValues ? oneOf<std::size_t>(random, {23, 32, 33, 400, 4096, 4097, 40'000}) : random.below(23);
    // The second value may be a key, which the model hashes only as an integer or a string.
    switch (random.below(values.size() == 1 ? 2 : 6)) {
      case 0: values.push_back(static_cast<std::int64_t>(random.next())); break;
      case 1: values.push_back(textOf(random, length, asciiOnly)); break;
      case 2: values.push_back(Bytes(length, static_cast<std::uint8_t>(id))); break;
      case 3: values.push_back(Value::list({id, textOf(random, length, true)})); break;
      case 4: values.push_back(random.fraction()); break;
      default: values.push_back(nullptr);
    }
  }
  return values;
}

TupleId idOf(const Value& first) {
  return first.is(Value::Type::Long) ? first.asLong() : std::stoll(std::string(first.asString()));
}

Emission ComponentPlan::spoutTuple(int taskIndex, int number) const {
  Random random(salt + static_cast<std::uint64_t>(taskIndex * 100'000 + number));
  const std::size_t stream = random.below(streams.size());
  return {stream, drawId(random, kRounds - 1), style == Style::Spout && random.below(10) != 0};
}

std::vector<Emission> ComponentPlan::emissionsFor(TupleId input) const {
  Random random(salt ^ static_cast<std::uint64_t>(input));
  const TupleId roundsLeft = input & (kRounds - 1);
  std::vector<Emission> emissions;
  for (int left = oneOf(random, {0, 1, 1, 1, 2, 3}); left > 0; --left) {
    const std::size_t stream = random.below(streams.size());
    if (streams[stream].back && roundsLeft == 0) continue;
    const TupleId id = drawId(random, roundsLeft - (streams[stream].back ? 1 : 0));
    emissions.push_back({stream, id, style == Style::Basic || random.below(10) != 0});
  }
  return emissions;
}

Verdict ComponentPlan::verdictOn(TupleId input, bool mayForget) const {
  const std::size_t lot = Random(~salt ^ static_cast<std::uint64_t>(input)).below(60);
  return lot < 2 ? Verdict::Fail : lot == 2 && mayForget && style != Style::Basic ? Verdict::Forget : Verdict::Ack;
}

std::pair<const ComponentPlan*, int> Plan::addresseeOf(const ComponentPlan& sender,
                                                       const Emission& emission) const {
  for (const ComponentPlan& bolt : components) {
    for (const InputPlan& input : bolt.inputs) {
      if (&components[input.source] == &sender && input.stream == emission.stream)
        return {&bolt, static_cast<int>(std::abs(emission.id / kRounds) % bolt.tasks)};
    }
  }
  return {nullptr, 0};
}

std::vector<int> customChoice(TupleId id, int tasks) {
  const TupleId number = std::abs(id / kRounds);
  if (number % 7 == 0) return {};
  const auto first = static_cast<int>(number % tasks);
  return number % 7 == 1 && tasks > 1 ? std::vector{first, (first + 1) % tasks} : std::vector{first};
}

Plan randomPlan(Random& random) {
  const bool isChain = random.below(4) == 0;
  const auto spouts = static_cast<std::size_t>(isChain ? 1 : upTo(random, 2));
  const std::size_t count = spouts + static_cast<std::size_t>(upTo(random, 5));
  Plan plan;
  for (std::size_t i = 0; i < count; ++i) {
    const Style style = i < spouts ? oneOf(random, {Style::Spout, Style::Spout, Style::UntrackedSpout})
                                   : oneOf(random, {Style::Rich, Style::Basic, Style::Basic, Style::WholeRuns,
                                                    Style::Sleeping, Style::Deferring, Style::Gathering});
    const int tasks = isChain ? 1 : upTo(random, 4);
    ComponentPlan& component = plan.components.emplace_back(ComponentPlan{
        text::cat("c", i), style, tasks, upTo(random, static_cast<std::size_t>(tasks)), random.next()});
    component.tuples = upTo(random, oneOf<std::size_t>(random, {5, 30, 120}));
    component.dedicated = random.below(12) == 0;
    component.streams.push_back(randomStream(random, "default"));
    if (random.below(2) == 0) component.streams.push_back(randomStream(random, "named"));
    if (random.below(4) == 0) component.streams.emplace_back(randomStream(random, "direct")).direct = true;
    for (int inputs = i < spouts ? 0 : upTo(random, 3); inputs > 0; --inputs) {
      const std::size_t source = isChain ? i - 1 : random.below(i);
      subscribe(random, plan, i, source, random.below(plan.components[source].streams.size()));
    }
  }
  if (!isChain && random.below(3) == 0) addCycle(random, plan, spouts);

  plan.conf.put(keys::kLogLevel, "off").setNumWorkers(upTo(random, 3));
  if (random.below(4) == 0) return plan;  // Default settings.
  plan.conf.setNumAckers(oneOf(random, {0, 1, 1, 2, 3}));
  if (random.below(2) == 0) plan.conf.put(keys::kReceiveBuffer, oneOf(random, {1, 2, 7, 64}));
  if (random.below(4) == 0) plan.conf.put(keys::kQueueSize, oneOf(random, {1, 64}));
  if (random.below(4) == 0) plan.conf.put(keys::kEmitCap, 1);
  if (random.below(4) == 0) plan.conf.setMaxSpoutPending(upTo(random, 20));
  return plan;
}

}  // namespace teacup::tests::judge
