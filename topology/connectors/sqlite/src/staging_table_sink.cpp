#include "staging_table_sink.hpp"

#include <teacup/config/keys.hpp>
#include <teacup/values/json.hpp>

#include <random>

#include "output_table.hpp"

namespace teacup::connectors {
namespace {

/// A transaction is some rows of the table teacup_staged, in the same file. Its commit inserts what they hold and
/// deletes them, in one step. That table also has a stamp for each writer, which is a row with the txid of its last
/// commit and no data.
///
/// A writer is named by the JSON of [the state's identity, the table, the component, the task's index]. Each start
/// of it stages under that name and a random number, so that it never takes another start's rows for its own. Its
/// stamp has that name, a line end, and the JSON of a StateStamp.
class StagingTableSink final : public StagedSink {
 public:
  explicit StagingTableSink(SqliteSink::Settings settings) : settings_(std::move(settings)) {}

  void open(const Config& conf, TopologyContext& context, Slot slot, const OutputCheck& check) override {
    check_ = &check;
    const Value& topology = conf.get(keys::kName);
    const Value job = check.usesStamps() ? Value(check.ownStamp().identity) : topology;
    writer_ = toLossyJson(Value::list({job, settings_.table, context.getThisComponentId(), slot.index}));
    writerOfVersion1_ = toLossyJson(Value::list({topology, context.getThisComponentId(), slot.index}));
    stager_ = text::cat(writer_, std::random_device()());
    table_.emplace(settings_, context);
    table_->transact([&] {
      table_->database().run(
          "CREATE TABLE IF NOT EXISTS teacup_staged (owner TEXT NOT NULL, txid INTEGER NOT NULL, rows BLOB)");
      if (settings_.startsEmpty && !check.hasCheckpoint()) table_->clear();
      checkStamps();
    });
  }
  void write(const Tuple& input) override {
    table_->pack(input, rows_);
    if (rows_.bytes().size() >= kGatheredRowBytes) table_->transact([this] { stage(); });
  }

  Value prepare(std::int64_t txid) override {
    if (rows_.empty() && stagedBlocks_ == 0) return {};
    table_->transact([&] {
      stage();
      statement("UPDATE teacup_staged SET txid = ? WHERE owner = ? AND txid = ?").with(txid, stager_, kOpen).step();
      if (table_->database().changedRows() != stagedBlocks_) {
        table_->database().refuse("has lost staged rows, as happens when a second copy of the job starts");
      }
      // A row that the table refuses must not get into a checkpoint, where mending the input would not reach it.
      if (!table_->mayRefuseRows()) return;
      table_->database().run("SAVEPOINT rehearsal");
      insertStaged(stager_, txid, table_->columns());
      table_->database().run("ROLLBACK TO rehearsal");
    });
    stagedBlocks_ = 0;
    return Value::list({kHandleVersion, txid, listOf(table_->columns()), writer_, stager_});
  }

  Receipt commit(const Value& handle) override {
    const ValueList& parts = partsOfHandle(handle, kHandleVersion, "an SQLite sink");
    const std::int64_t txid = parts.at(1).asLong();
    std::vector<std::string> columns;
    for (const Value& name : parts.at(2).asList()) columns.emplace_back(name.asString());
    const bool isVersion1 = parts[0] == Value(1);
    const std::string writer(isVersion1 ? writerOfVersion1_ : parts.at(3).asString());
    const std::string stager(isVersion1 ? writerOfVersion1_ : parts.at(4).asString());
    table_->transact([&] {
      if (insertStaged(stager, txid, Fields(columns))) {
        statement("DELETE FROM teacup_staged WHERE owner = ? AND txid = ?").with(stager, txid).step();
        removeStamp(writer);
        const std::string stamp = text::cat(writer, "\n", toLossyJson(check_->stampAt(txid).toValue()));
        statement("INSERT INTO teacup_staged VALUES (?, ?, NULL)").with(stamp, txid).step();
      } else if (stampOf(writer).value_or(-1) < txid) {
        check_->refuse(output(), "was removed or replaced while a commit was owed");
      }
    });
    return {writer, txid};
  }

  bool verify(const Receipt& receipt) override {
    bool matches = false;
    table_->transact([&] {
      const std::optional<std::int64_t> stamp = stampOf(receipt.name);
      const std::int64_t txid = receipt.proof.asLong();
      matches = stamp == txid;
      if (table_->isEmpty() && (matches || !stamp)) {
        noteGone();
      } else if (!matches) {
        check_->refuse(output(), stamp > txid ? "is newer than the state, so rows would be written twice"
                                              : "is older than the state, so rows would be missing");
      }
    });
    return matches;
  }

  void abort() override {
    rows_.clear();
    stagedBlocks_ = 0;
    table_->transact([this] {
      statement("DELETE FROM teacup_staged WHERE (instr(owner, ?) = 1 OR owner = ?) AND rows NOT NULL")
          .with(writer_, writerOfVersion1_)
          .step();
    });
  }

 private:
  /// A handle of version 1 lacks the names of the writer and of its start.
  static constexpr std::int64_t kHandleVersion = 2;
  /// Rows are staged under this txid until their transaction is prepared.
  static constexpr std::int64_t kOpen = -1;

  SqliteDatabase::Statement statement(const char* sql) const { return {table_->database(), sql}; }
  std::string output() const {
    return text::cat("the table ", text::quote(settings_.table), " of ", text::quote(settings_.path));
  }

  void stage() {
    statement("INSERT INTO teacup_staged VALUES (?, ?, ?)").with(stager_, kOpen, rows_.bytes()).step();
    rows_.clear();
    ++stagedBlocks_;
  }
  /// Returns whether there was anything staged.
  bool insertStaged(const std::string& stager, std::int64_t txid, const Fields& columns) const {
    SqliteDatabase::Statement staged =
        statement("SELECT rows FROM teacup_staged WHERE owner = ? AND txid = ? AND rows NOT NULL ORDER BY rowid");
    bool found = false;
    for (staged.with(stager, txid); staged.step(); found = true) table_->insert(columns, staged.bytes(0));
    return found;
  }

  std::optional<std::int64_t> stampOf(const std::string& writer) const {
    SqliteDatabase::Statement stamp =
        statement("SELECT txid FROM teacup_staged WHERE instr(owner, ?) = 1 AND rows IS NULL");
    if (!stamp.with(writer).step()) return std::nullopt;
    return stamp.integer(0);
  }
  void removeStamp(const std::string& writer) const {
    statement("DELETE FROM teacup_staged WHERE instr(owner, ?) = 1 AND rows IS NULL").with(writer).step();
  }

  void checkStamps() const {
    if (!check_->usesStamps()) return;
    const bool startsOver = !check_->hasCheckpoint() && table_->isEmpty();
    std::vector<std::string> outdated;
    for (auto row = statement("SELECT owner FROM teacup_staged WHERE rows IS NULL"); row.step();) {
      const std::string owner = row.string(0);
      const std::size_t lineEnd = owner.find('\n');
      if (lineEnd == std::string::npos) continue;  // Version 1 has written it.
      const std::string writer = owner.substr(0, lineEnd);
      const StateStamp stamp = StateStamp::of(parseJson(owner.substr(lineEnd))).value();
      if (stamp.identity.empty() || parseJson(writer).asList().at(1) != Value(settings_.table)) continue;
      const std::string problem = check_->problemWith(stamp);
      if (problem.empty()) continue;
      if (!startsOver) check_->refuse(output(), problem);
      outdated.push_back(writer);
    }
    for (const std::string& writer : outdated) removeStamp(writer);
  }

  void noteGone() const {
    if (settings_.startsEmpty) check_->refuse(output(), "is empty, but is to hold all results since the job began");
    check_->noteGone(output());
  }

  SqliteSink::Settings settings_;
  const OutputCheck* check_ = nullptr;
  std::optional<OutputTable> table_;
  std::string writer_;
  std::string writerOfVersion1_;
  std::string stager_;
  PackedRows rows_;
  int stagedBlocks_ = 0;
};

}  // namespace

std::unique_ptr<StagedSink> stagingTableSink(const SqliteSink::Settings& settings) {
  return std::make_unique<StagingTableSink>(settings);
}

}  // namespace teacup::connectors
