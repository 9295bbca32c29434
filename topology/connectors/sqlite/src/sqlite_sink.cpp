#include <teacup/errors.hpp>
#include <teacup/values/json.hpp>

#include <filesystem>

#include "output_table.hpp"
#include "state/guarantee.hpp"

namespace teacup::connectors {
namespace {

constexpr std::size_t kGatheredRowBytes = std::size_t{1} << 20;

class InsertingSink final : public FlushingSink {
 public:
  explicit InsertingSink(SqliteSink::Settings settings) : settings_(std::move(settings)) {}

 private:
  void open(TopologyContext& context) override { table_.emplace(settings_, context); }
  bool write(const Tuple& input) override {
    table_->pack(input, rows_);
    return rows_.bytes().size() >= kGatheredRowBytes;
  }
  void flush() override {
    table_->transact([this] { table_->insert(table_->columns(), rows_.bytes()); });
    rows_.clear();
  }

  SqliteSink::Settings settings_;
  std::optional<OutputTable> table_;
  PackedRows rows_;
};

/// A transaction is some rows of a table of Teacup's, in the same file. Its commit inserts what they hold and
/// deletes them, in one step. That table also keeps each task's last commit, to tell a lost transaction from one
/// that is done.
class StagedInsertingSink final : public BaseTwoPhaseCommitBolt {
 public:
  explicit StagedInsertingSink(SqliteSink::Settings settings) : settings_(std::move(settings)) {}

  void prepare(const Config& conf, TopologyContext& context) override {
    owner_ = toJson(Value::list({conf.get(keys::kName), context.getThisComponentId(), context.getThisTaskIndex()}));
    const bool empties = settings_.startsEmpty && !startsFromCheckpoint(context);
    table_.emplace(settings_, context);
    table_->transact([&] {
      table_->database().run(
          "CREATE TABLE IF NOT EXISTS teacup_staged (owner TEXT NOT NULL, txid INTEGER NOT NULL, rows BLOB)");
      if (empties) table_->clear();
    });
  }
  void execute(const Tuple& input) override {
    table_->pack(input, rows_);
    if (rows_.bytes().size() >= kGatheredRowBytes) table_->transact([this] { stage(); });
  }

  Value prepareTransaction(std::int64_t txid) override {
    if (rows_.empty() && !hasStaged_) return {};
    table_->transact([&] {
      stage();
      statement("UPDATE teacup_staged SET txid = ? WHERE owner = ? AND txid = ?").with(txid, owner_, kOpen).step();
      // A row that the table refuses must not get into a checkpoint, where mending the input would not reach it.
      if (!table_->mayRefuseRows()) return;
      table_->database().run("SAVEPOINT rehearsal");
      insertStaged(txid, table_->columns());
      table_->database().run("ROLLBACK TO rehearsal");
    });
    hasStaged_ = false;
    return Value::list({kHandleVersion, txid, listOf(table_->columns())});
  }

  void commitTransaction(const Value& handle) override {
    const ValueList& parts = partsOfHandle(handle, kHandleVersion, "an SQLite sink");
    const std::int64_t txid = parts.at(1).asLong();
    std::vector<std::string> columns;
    for (const Value& name : parts.at(2).asList()) columns.emplace_back(name.asString());
    table_->transact([&] {
      insertStaged(txid, Fields(columns));
      statement("DELETE FROM teacup_staged WHERE owner = ? AND txid BETWEEN 0 AND ?").with(owner_, txid).step();
      statement("INSERT INTO teacup_staged VALUES (?, ?, NULL)").with(owner_, txid).step();
    });
  }

  void abortTransactions() override {
    rows_.clear();
    hasStaged_ = false;
    table_->transact(
        [this] { statement("DELETE FROM teacup_staged WHERE owner = ? AND rows NOT NULL").with(owner_).step(); });
  }

 private:
  static constexpr std::int64_t kHandleVersion = 1;
  /// Rows are staged under this txid until their transaction is prepared.
  static constexpr std::int64_t kOpen = -1;

  SqliteDatabase::Statement statement(const char* sql) const { return {table_->database(), sql}; }
  void stage() {
    statement("INSERT INTO teacup_staged VALUES (?, ?, ?)").with(owner_, kOpen, rows_.bytes()).step();
    rows_.clear();
    hasStaged_ = true;
  }
  void insertStaged(std::int64_t txid, const Fields& columns) const {
    SqliteDatabase::Statement staged =
        statement("SELECT rows FROM teacup_staged WHERE owner = ? AND txid = ? ORDER BY rowid");
    bool isKnown = false;
    staged.with(owner_, txid);
    while (staged.step()) {
      isKnown = true;
      if (!staged.bytes(0).empty()) table_->insert(columns, staged.bytes(0));
    }
    if (!isKnown) {
      table_->database().refuse(
          "was removed or replaced while a commit was owed: put it back, or start from an empty state");
    }
  }

  SqliteSink::Settings settings_;
  std::optional<OutputTable> table_;
  std::string owner_;
  PackedRows rows_;
  bool hasStaged_ = false;
};

std::string problemWith(const SqliteSink::Settings& settings, const Config& conf) {
  if (!settings.sums.empty() && settings.key.empty()) return "sums need a key";
  if (settings.startsEmpty && !isExactlyOnce(conf)) return "only exactly once can it know when to start empty";
  if (isExactlyOnce(conf) && sqlite3_stricmp(settings.table.c_str(), "teacup_staged") == 0) {
    return "exactly once it keeps its transactions in teacup_staged: give the table another name";
  }
  const auto canonical = [](std::string_view path) {
    std::error_code unknown;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path, unknown), unknown);
  };
  const bool holdsState =
      conf.get(keys::kStateProvider) == Value("sqlite") &&
      canonical(conf.get(keys::kStateProviderConfig, "").asString()) == canonical(settings.path);
  if (holdsState) {
    return text::quote(settings.path) + " holds the topology's state: give the sink a file of its own";
  }
  return "";
}

RowMakerFactory rowsOfTable(const SqliteSink::Settings& settings) {
  return [settings](const Config& /*conf*/, TopologyContext& context) {
    return [layout = TableLayout(settings, context)](const Tuple& input) mutable {
      PackedRows discarded;
      layout.pack(input, discarded);
      return layout.valuesIn(input);
    };
  };
}

}  // namespace

SqliteSink::SqliteSink(std::string path, std::string table) : settings_{std::move(path), std::move(table)} {
  if (settings_.path.empty() || settings_.table.empty()) {
    throw UsageError("an SQLite sink needs a path and a table");
  }
}

SqliteSink& SqliteSink::withFields(Fields fields) {
  settings_.fields = std::move(fields);
  return *this;
}

SqliteSink& SqliteSink::withKey(Fields key) {
  settings_.key = std::move(key);
  return *this;
}

SqliteSink& SqliteSink::withSums(Fields sums) {
  settings_.sums = std::move(sums);
  return *this;
}

SqliteSink& SqliteSink::startingEmpty() {
  settings_.startsEmpty = true;
  return *this;
}

std::unique_ptr<IRichBolt> adapt(std::unique_ptr<SqliteSink> sink) {
  const SqliteSink::Settings& settings = sink->settings();
  return sinkOf({.atLeastOnce = [settings] { return std::make_unique<InsertingSink>(settings); },
                 .exactlyOnce = [settings] { return std::make_unique<StagedInsertingSink>(settings); },
                 .check = [settings](const Config& conf) { return problemWith(settings, conf); },
                 .rows = rowsOfTable(settings)});
}

}  // namespace teacup::connectors
