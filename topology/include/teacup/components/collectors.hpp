#pragma once

#include <teacup/values/columns.hpp>
#include <teacup/values/tuple.hpp>

#include <exception>

namespace teacup {

/// The tasks that received a tuple. The ids are valid until the same thread's next emit.
class TaskIds {
 public:
  using value_type = int;
  using const_iterator = const int*;

  TaskIds() = default;
  /// Refers to the ids without copying them.
  TaskIds(std::span<const int> ids) : first_(ids.data()), size_(ids.size()) {}
  /// Stands for the receivers of an emit that is sent later, as an asynchronous bolt's is. Reading it throws
  /// teacup::Error.
  static TaskIds unknown() {
    TaskIds ids;
    ids.size_ = SIZE_MAX;
    return ids;
  }

  std::size_t size() const {
    if (size_ == SIZE_MAX) [[unlikely]] {
      throwUnknown();
    }
    return size_;
  }
  bool empty() const { return size() == 0; }
  const int* data() const { return first_; }
  const int* begin() const { return first_; }
  const int* end() const { return first_ + size(); }
  const int& operator[](std::size_t index) const { return std::span(first_, size())[index]; }
  const int& front() const { return (*this)[0]; }

 private:
  [[noreturn]] static void throwUnknown();

  const int* first_ = nullptr;
  std::size_t size_ = 0;
};
/// The inputs whose trees a new tuple joins.
using Anchors = std::span<const Tuple>;

/// Where an emit goes.
struct Destination {
  std::string_view stream = kDefaultStream;
  /// Only emitDirect names a receiver.
  std::optional<int> directTask = {};
};

/// What the collectors of spouts and bolts share. A collector lives until its component has been destroyed, and any
/// thread may call it. Emitting on an undeclared stream, or the wrong number of values, throws teacup::Error.
class Collector {
 public:
  Collector() = default;
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;
  virtual ~Collector() = default;

  /// Records an error for getTopologyInfo() and the dashboard. The task goes on.
  void reportError(std::string_view message) { report(message); }
  void reportError(const std::exception& error) { report(error.what()); }

 protected:
  virtual void report(std::string_view message) = 0;
};

/// What a spout emits through.
class SpoutOutputCollector : public Collector {
 public:
  /// With a message id other than null, the tuple roots a tree, and the spout gets one ack or one fail for it.
  TaskIds emit(ValuesView values, const Value& messageId = {}) { return sendOnDefaultStream(values, messageId); }
  TaskIds emit(std::string_view stream, ValuesView values, const Value& messageId = {}) {
    return send({stream}, values, messageId);
  }
  ///@{
  /// Emits to one task, which must subscribe to the stream by a direct grouping.
  void emitDirect(int task, ValuesView values, const Value& messageId = {}) {
    send({kDefaultStream, task}, values, messageId);
  }
  void emitDirect(int task, std::string_view stream, ValuesView values, const Value& messageId = {}) {
    send({stream, task}, values, messageId);
  }
  ///@}

  ///@{
  /// Emits a run of tuples that have no message ids, as emit() would one by one, but faster.
  void emitRun(ColumnsView columns) { sendRun(kDefaultStream, columns); }
  void emitRun(std::string_view stream, ColumnsView columns) { sendRun(stream, columns); }
  ///@}

  /// Says that the input is over: nextTuple() is not called again unless a tuple fails.
  virtual void finish() = 0;
  /// Says that polling is pointless: nextTuple() is next called after an ack, a fail, a timer or a TaskWaker.
  virtual void waitForWake() = 0;
  /// Every emit of one tuple ends in this call.
  virtual TaskIds send(const Destination& to, ValuesView values, const Value& messageId) = 0;
  /// Every emit of a run ends in this call. By default it calls send() for each tuple.
  virtual void sendRun(std::string_view stream, ColumnsView columns);

 private:
  virtual TaskIds sendOnDefaultStream(ValuesView values, const Value& messageId) {
    return send({}, values, messageId);
  }
};

/// Acks that a bolt has decided on but not yet sent. It is far smaller than the tuples themselves.
struct DeferredAcks {
  ///@{
  /// Only implementers of collectors use these members.
  std::vector<detail::TreeEdge> edges;
  std::size_t tuplesInEdges = 0;
  std::vector<Tuple> tuples;
  ///@}
};

/// What a rich bolt emits and answers through.
class OutputCollector : public Collector {
 public:
  ///@{
  /// Emits a tuple, which joins the trees of its anchors, and returns its receivers.
  TaskIds emit(ValuesView values) { return sendOnDefaultStream({}, values); }
  TaskIds emit(const Tuple& anchor, ValuesView values) { return sendOnDefaultStream({&anchor, 1}, values); }
  TaskIds emit(Anchors anchors, ValuesView values) { return sendOnDefaultStream(anchors, values); }
  TaskIds emit(std::string_view stream, ValuesView values) { return send({stream}, {}, values); }
  TaskIds emit(std::string_view stream, const Tuple& anchor, ValuesView values) {
    return send({stream}, {&anchor, 1}, values);
  }
  TaskIds emit(std::string_view stream, Anchors anchors, ValuesView values) {
    return send({stream}, anchors, values);
  }
  ///@}

  ///@{
  /// Emits to one task, which must subscribe to the stream by a direct grouping.
  void emitDirect(int task, ValuesView values) { emitDirect(task, kDefaultStream, values); }
  void emitDirect(int task, const Tuple& anchor, ValuesView values) {
    emitDirect(task, kDefaultStream, anchor, values);
  }
  void emitDirect(int task, Anchors anchors, ValuesView values) {
    emitDirect(task, kDefaultStream, anchors, values);
  }
  void emitDirect(int task, std::string_view stream, ValuesView values) { send({stream, task}, {}, values); }
  void emitDirect(int task, std::string_view stream, const Tuple& anchor, ValuesView values) {
    send({stream, task}, {&anchor, 1}, values);
  }
  void emitDirect(int task, std::string_view stream, Anchors anchors, ValuesView values) {
    send({stream, task}, anchors, values);
  }
  ///@}

  ///@{
  /// Emits a run of tuples, as emit() would one by one, but faster. Each joins the trees of all the anchors.
  void emitRun(ColumnsView columns) { sendRun(kDefaultStream, {}, columns); }
  void emitRun(const Tuple& anchor, ColumnsView columns) { sendRun(kDefaultStream, {&anchor, 1}, columns); }
  void emitRun(Anchors anchors, ColumnsView columns) { sendRun(kDefaultStream, anchors, columns); }
  void emitRun(std::string_view stream, ColumnsView columns) { sendRun(stream, {}, columns); }
  void emitRun(std::string_view stream, const Tuple& anchor, ColumnsView columns) {
    sendRun(stream, {&anchor, 1}, columns);
  }
  void emitRun(std::string_view stream, Anchors anchors, ColumnsView columns) { sendRun(stream, anchors, columns); }
  ///@}

  /// The first answer to a tuple counts, and any later one is ignored.
  virtual void ack(const Tuple& input) = 0;
  /// Fails each tree that the input is in, at once.
  virtual void fail(const Tuple& input) = 0;
  /// Starts the message timeout of the tuple's trees again.
  virtual void resetTimeout(const Tuple& input) = 0;

  /// Answers `input` now, but holds the ack in `held` until release(). Call both on the task's own fiber.
  virtual void deferAck(const Tuple& input, DeferredAcks& held) { held.tuples.push_back(input); }
  /// Acks, or fails, all that is held, and empties it.
  virtual void release(DeferredAcks& held, bool succeeded) {
    for (const Tuple& tuple : held.tuples) {
      if (succeeded) {
        ack(tuple);
      } else {
        fail(tuple);
      }
    }
    held.tuples.clear();
  }

  /// Every emit of one tuple ends in this call.
  virtual TaskIds send(const Destination& to, Anchors anchors, ValuesView values) = 0;
  /// Every emit of a run ends in this call. By default it calls send() for each tuple.
  virtual void sendRun(std::string_view stream, Anchors anchors, ColumnsView columns);

 private:
  virtual TaskIds sendOnDefaultStream(Anchors anchors, ValuesView values) { return send({}, anchors, values); }
};

/// Anchors all that it emits to the tuples at hand.
class BasicOutputCollector {
 public:
  /// Only implementers of kinds of bolt construct one.
  BasicOutputCollector(OutputCollector& out, Anchors anchors) : out_(out), anchors_(anchors) {}

  ///@{
  /// Emits a tuple, and returns its receivers.
  TaskIds emit(ValuesView values) { return out_.emit(anchors_, values); }
  TaskIds emit(std::string_view stream, ValuesView values) { return out_.emit(stream, anchors_, values); }
  ///@}
  ///@{
  /// Emits to one task, which must subscribe to the stream by a direct grouping.
  void emitDirect(int task, ValuesView values) { out_.emitDirect(task, anchors_, values); }
  void emitDirect(int task, std::string_view stream, ValuesView values) {
    out_.emitDirect(task, stream, anchors_, values);
  }
  ///@}
  ///@{
  /// Emits a run of tuples, as emit() would one by one, but faster.
  void emitRun(ColumnsView columns) { out_.emitRun(anchors_, columns); }
  void emitRun(std::string_view stream, ColumnsView columns) { out_.emitRun(stream, anchors_, columns); }
  ///@}
  /// Starts the timeouts of the input's trees again.
  void resetTimeout(const Tuple& input) { out_.resetTimeout(input); }
  ///@{
  /// Records an error for the dashboard and the hooks. The task goes on.
  void reportError(std::string_view message) { out_.reportError(message); }
  void reportError(const std::exception& error) { out_.reportError(error); }
  ///@}

 private:
  OutputCollector& out_;
  Anchors anchors_;
};

}  // namespace teacup
