#include <teacup/errors.hpp>

#include <filesystem>

#include "output_table.hpp"
#include "staging_table_sink.hpp"
#include "state/guarantee.hpp"
#include "state/state_location.hpp"

namespace teacup::connectors {
namespace {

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
      conf.get(keys::kStateProvider, "sqlite") == Value("sqlite") &&
      canonical(conf.get(keys::kStateProviderConfig, "").asString()) == canonical(settings.path);
  if (holdsState) {
    return text::quote(settings.path) + " holds the topology's state: give the sink a file of its own";
  }
  return "";
}

/// Two jobs may share a database, so the name has the table's too.
std::string stateFileFor(const SqliteSink::Settings& settings) {
  constexpr std::size_t kLongestName = 64;
  std::string table = text::shorten(settings.table, kLongestName);
  std::ranges::replace(table, '/', '_');
  return hiddenBeside(text::cat(settings.path, ".", table), "state");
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
  std::optional<marks::KeepsRowsByKey> keyed;
  if (!settings.key.empty()) keyed = {settings.key, settings.sums};
  const auto writes = [database = std::filesystem::path(settings.path).filename()](const std::string& name,
                                                                                   std::size_t /*tasks*/) {
    return isFileOfDatabase(name, database);
  };
  return sinkOf({.atLeastOnce = [settings] { return std::make_unique<InsertingSink>(settings); },
                 .exactlyOnce = [settings] { return stagingTableSink(settings); },
                 .content = "the commits of an SQLite sink",
                 .output = {settings.path + ' ' + settings.table, stateFileFor(settings), settings.path, writes},
                 .check = [settings](const Config& conf) { return problemWith(settings, conf); },
                 .rows = rowsOfTable(settings),
                 .keyed = keyed});
}

}  // namespace teacup::connectors
