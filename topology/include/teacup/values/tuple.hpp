#pragma once

#include <teacup/values/fields.hpp>
#include <teacup/values/values.hpp>

namespace teacup {

/// The stream of an emit or a subscription that names none.
inline constexpr std::string_view kDefaultStream = "default";
/// The component that ticks come from.
inline constexpr std::string_view kSystemComponent = "__system";
/// The stream that ticks come on.
inline constexpr std::string_view kTickStream = "__tick";
/// The ackers' component.
inline constexpr std::string_view kAckerComponent = "__acker";
/// The task that ticks come from.
inline constexpr int kSystemTask = -1;

/// Returns whether a component or stream is the runtime's ("__") or was added by the builder ("$").
inline bool isSystemId(std::string_view id) { return id.starts_with("__") || id.starts_with('$'); }

namespace detail {

struct StreamOrigin {
  std::string component;
  std::string stream;
  Fields fields;
  bool system = isSystemId(stream);
  /// Stands for one submission of a topology. It is null for a tuple that was made by hand.
  const void* submission = nullptr;
};

/// A tuple's place in one tree: the tree, and what its ack is to XOR into it.
struct TreeEdge {
  std::uint64_t root;
  std::uint64_t id;
};

/// Which emits of which source task a tuple stems from. Only tuples on their way to event time have one.
struct Provenance {
  enum class Kind : std::uint8_t {
    Fresh,
    /// It may have been sent before, so it is never late.
    Replay,
  };
  static constexpr std::int64_t kLanes = std::int64_t{1} << 31;

  /// Stands for one start of the source task, or is 0 if there is no source.
  std::uint32_t life = 0;
  /// The number of the source's next marker.
  std::uint32_t epoch = 0;
  std::uint16_t task = 0;
  Kind kind = Kind::Fresh;
  /// Tells the source's streams apart and, for a source with splits, its splits too.
  std::uint32_t lane = 0;

  bool operator==(const Provenance&) const = default;
};

/// What all copies of a tuple share. Only the receiving task writes to it.
struct TupleData final {
  enum class Answer : std::uint8_t { None, Acked, Failed };

  std::atomic<std::uint32_t> references{1};  // The last release, acquire-release, frees or reuses the data.
  int sourceTask = 0;
  const StreamOrigin* origin = nullptr;
  Answer answer = Answer::None;
  /// For a bolt that reads columns, one tuple stands for a run of this many, which are all in the same trees.
  /// Its values are then one column after another. If tuples are traced, a last column has their ids.
  std::uint16_t rows = 1;
  std::uint32_t treeCount = 0;
  TreeEdge firstTree{};
  std::uint64_t children = 0;  // The XOR of the edges anchored to this tuple.
  std::uint64_t id = 0;
  Values values;
  std::vector<TreeEdge> allTrees;     // Used from two trees up.
  std::shared_ptr<const void> owner;  // Keeps `origin` alive.
  Provenance provenance;

  // The memory comes from a cache, since a bolt that keeps its tuples needs a new block for each.
  static void* operator new(std::size_t bytes);
  static void operator delete(void* memory) noexcept;

  std::span<const Value> column(std::size_t field) const { return {values.begin() + field * rows, rows}; }
  std::span<const TreeEdge> trees() const {
    return treeCount <= 1 ? std::span<const TreeEdge>(&firstTree, treeCount) : allTrees;
  }
};

}  // namespace detail

/// A bolt's input. A copy is cheap, may be kept or handed to another thread, and is the same tuple for anchoring,
/// ack and fail. A wrong index, name or type throws teacup::Error.
class Tuple {
 public:
  /// Makes a tuple that belongs to no tree.
  Tuple(Values values, Fields fields, std::string_view component, std::string_view stream, int sourceTask);
  /// Takes over one reference.
  explicit Tuple(detail::TupleData* data) : data_(data) {}
  ///@{
  /// A copy shares the tuple.
  Tuple(const Tuple& other) noexcept : data_(other.data_) {
    data_->references.fetch_add(1, std::memory_order_relaxed);
  }
  Tuple(Tuple&& other) noexcept : data_(other.data_) { other.data_ = nullptr; }
  Tuple& operator=(Tuple other) noexcept {
    std::swap(data_, other.data_);
    return *this;
  }
  ///@}
  ~Tuple() {
    if (data_ != nullptr) release();
  }

  /// Makes a tick of that period, for a test.
  static Tuple tick(std::int64_t rateSeconds);

  std::size_t size() const { return data_->values.size(); }
  const Values& getValues() const { return data_->values; }
  const Fields& getFields() const { return data_->origin->fields; }
  bool contains(std::string_view field) const { return getFields().contains(field); }
  std::size_t fieldIndex(std::string_view field) const {
    const auto index = getFields().find(field);
    if (!index) [[unlikely]] {
      throwNoField(field);
    }
    return *index;
  }
  /// Returns the values of these fields, in this order.
  Values select(const Fields& fields) const;

  const Value& getValue(std::size_t index) const {
    if (index >= size()) [[unlikely]] {
      throwNoIndex(index);
    }
    return data_->values[index];
  }
  /// The view is valid while any copy of the tuple lives; for the input itself, until execute() returns.
  std::string_view getString(std::size_t index) const { return typed(index, Value::Type::String).asString(); }
  ///@{
  /// Reads the value at an index as that type. getDouble() also reads a whole number.
  std::int64_t getLong(std::size_t index) const { return typed(index, Value::Type::Long).asLong(); }
  bool getBoolean(std::size_t index) const { return typed(index, Value::Type::Bool).asBool(); }
  std::span<const std::uint8_t> getBinary(std::size_t index) const {
    return typed(index, Value::Type::Binary).asBytes();
  }
  double getDouble(std::size_t index) const {
    return (getValue(index).is(Value::Type::Long) ? getValue(index) : typed(index, Value::Type::Double)).asDouble();
  }
  ///@}

  /// Reads the value at an index as a struct, or as any other type that Value::as() reads.
  template <class T>
  T get(std::size_t index) const {
    return getValue(index).as<T>();
  }

  ///@{
  /// Reads a value by its field's name.
  template <class T>
  T getByField(std::string_view field) const {
    return get<T>(fieldIndex(field));
  }
  const Value& getValueByField(std::string_view field) const { return getValue(fieldIndex(field)); }
  std::string_view getStringByField(std::string_view field) const { return getString(fieldIndex(field)); }
  std::int64_t getLongByField(std::string_view field) const { return getLong(fieldIndex(field)); }
  double getDoubleByField(std::string_view field) const { return getDouble(fieldIndex(field)); }
  bool getBooleanByField(std::string_view field) const { return getBoolean(fieldIndex(field)); }
  std::span<const std::uint8_t> getBinaryByField(std::string_view field) const {
    return getBinary(fieldIndex(field));
  }
  ///@}

  const std::string& getSourceComponent() const { return data_->origin->component; }
  const std::string& getSourceStreamId() const { return data_->origin->stream; }
  int getSourceTask() const { return data_->sourceTask; }
  /// Returns whether the tuple came on a stream that the runtime or the builder added.
  bool isSystem() const { return data_->origin->system; }
  /// Returns whether it is one of the tuples that `topology.tick.tuple.freq.secs` asks for.
  bool isTick() const { return isSystem() && getSourceStreamId() == kTickStream; }
  /// Returns whether the tuple belongs to a tree, so that a spout waits for its ack.
  bool isTracked() const { return data_->treeCount != 0; }
  /// Returns whether the tuple has been acked or failed. Ask on the task's own fiber.
  bool isAnswered() const { return data_->answer != detail::TupleData::Answer::None; }

  /// Shows the values, shortened, and their source.
  std::string toString() const;
  /// Only implementers of collectors use this.
  detail::TupleData& data() const { return *data_; }

 private:
  const Value& typed(std::size_t index, Value::Type type) const {
    const Value& value = getValue(index);
    if (!value.is(type)) [[unlikely]] {
      throwWrongType(index, type);
    }
    return value;
  }
  void release() noexcept;
  [[noreturn]] void throwNoField(std::string_view field) const;
  [[noreturn]] void throwNoIndex(std::size_t index) const;
  [[noreturn]] void throwWrongType(std::size_t index, Value::Type type) const;

  detail::TupleData* data_;
};

std::ostream& operator<<(std::ostream& out, const Tuple& tuple);

}  // namespace teacup
