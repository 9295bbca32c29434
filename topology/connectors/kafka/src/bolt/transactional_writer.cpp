#include "bolt/transactional_writer.hpp"

#include <random>

#include "bolt/producer_props.hpp"
#include "bolt/record_mapper.hpp"
#include "services/operator_runtime.hpp"
#include "state/guarantee.hpp"
#include "state/packed_rows.hpp"
#include "state/sink.hpp"
#include "warn_once.hpp"

namespace teacup::connectors {
namespace {

using namespace std::chrono_literals;

/// Kafka aborts a transaction whose producer has died, and librdkafka cannot resume one. So the records go into the
/// checkpoint, and are sent at its commit, in one transaction with a marker that says that they have been.
class TransactionalWriter final : public BaseTwoPhaseCommitBolt {
 public:
  explicit TransactionalWriter(KafkaBolt::Settings settings) : settings_(std::move(settings)) {}

  void prepare(const Config& conf, TopologyContext& context) override {
    context_ = &context;
    mapper_.emplace(settings_, conf);
    props_ = producerPropsOf(settings_, conf, context);
  }

  void execute(const Tuple& input) override {
    constexpr std::size_t kEnoughForACheckpoint = std::size_t{8} << 20;
    const OutgoingRecord record = mapper_->of(input);
    if (records_.empty()) firstTopic_ = record.topic;
    const bool wasEnough = records_.bytes().size() >= kEnoughForACheckpoint;
    for (const auto& part : {std::optional(record.topic), record.key, record.value}) {
      records_.add(part ? Value(*part) : Value());
    }
    if (!wasEnough && records_.bytes().size() >= kEnoughForACheckpoint) requestCheckpoint(*context_);
  }

  Value prepareTransaction(std::int64_t txid) override {
    if (records_.empty()) return {};
    // The marker does not come from the seed, since it must differ from the markers of earlier runs.
    std::random_device chance;
    untriedMarker_ = text::cat("teacup checkpoint ", txid, " ", chance(), "-", chance());
    Value handle = Value::list(
        {kHandleVersion, untriedMarker_, firstTopic_, context_->now().time_since_epoch() / 1ms, records_.bytes()});
    records_.clear();
    return handle;
  }

  void commitTransaction(const Value& handle) override {
    const ValueList& parts = partsOfHandle(handle, kHandleVersion, "a Kafka bolt");
    const Transaction transaction{std::string(parts.at(1).asString()), std::string(parts.at(2).asString()),
                                  TimePoint(parts.at(3).asLong() * 1ms), parts.at(4).asBytes()};
    WarnOnce warnings;
    while (true) {
      try {
        tryToCommit(transaction);
        return;
      } catch (const KafkaUnavailable& error) {
        producer_.reset();
        warnings.warn(*context_, "unavailable", [&] { return text::cat(error.what(), "; it goes on trying"); });
      }
      context_->runtime().sleep(200ms);
      unwindIfStopping(*context_);
    }
  }

  void abortTransactions() override { records_.clear(); }

 private:
  static constexpr std::int64_t kHandleVersion = 1;
  struct Transaction {
    std::string marker;
    std::string topic;
    TimePoint preparedAt;
    std::span<const std::uint8_t> records;
  };

  void tryToCommit(const Transaction& transaction) {
    if (!producer_) {
      producer_ = makeProducer(settings_.brokers, props_, *context_);
      producer_->fence();
    }
    const bool isFirstTry = untriedMarker_ == transaction.marker;
    untriedMarker_.clear();
    if (!isFirstTry && isDone(transaction)) return;
    producer_->begin();
    const auto bytesOf = [](const Value& part) {
      return part.isNull() ? std::nullopt : std::optional(part.asString());
    };
    PackedRows::forEach(transaction.records, 3, [&](std::span<const Value> record) {
      while (!producer_->send({record[0].asString(), bytesOf(record[1]), bytesOf(record[2])}, 0)) {
        producer_->poll(10ms, [](std::int64_t, const std::string&) {});  // A failure shows at the commit.
        unwindIfStopping(*context_);
      }
    });
    producer_->commit(transaction.topic, transaction.marker);
  }

  bool isDone(const Transaction& transaction) {
    constexpr std::chrono::days kUsualRetention{7};
    const std::optional<std::string> last = producer_->lastMarker(transaction.topic);
    if (!last && context_->now() - transaction.preparedAt >= kUsualRetention && !settings_.resendsExpired) {
      throw Error(
          "its last commit is over a week old, and Kafka may have forgotten it: look whether the topic has the "
          "last records, and then start from an empty state, or set resendingExpired");
    }
    return last == transaction.marker;
  }

  KafkaBolt::Settings settings_;
  TopologyContext* context_ = nullptr;
  std::optional<RecordMapper> mapper_;
  KafkaProps props_;
  PackedRows records_;
  std::string firstTopic_;
  std::string untriedMarker_;
  std::unique_ptr<KafkaProducer> producer_;
};

}  // namespace

std::unique_ptr<BaseTwoPhaseCommitBolt> transactionalWriter(const KafkaBolt::Settings& settings) {
  return std::make_unique<TransactionalWriter>(settings);
}

}  // namespace teacup::connectors
