#include "output_table.hpp"

#include <teacup/values/json.hpp>

#include <cmath>
#include <filesystem>
#include <thread>

namespace teacup::connectors {
namespace {

std::string identifier(std::string_view name) {
  if (name.find('\0') != std::string_view::npos) throw Error(text::quote(name) + " cannot be a name in SQL");
  std::string quoted = "`";  // In double quotes, the name of a missing column would be taken for text.
  for (const char letter : name) quoted.append(letter == '`' ? 2 : 1, letter);
  return quoted + '`';
}

std::string identifiers(const Fields& names) {
  std::vector<std::string> quoted;
  for (const std::string& name : names) quoted.push_back(identifier(name));
  return text::join(quoted, ", ");
}

const std::string& withFolderMade(const std::string& path) {
  std::error_code reportedByOpen;
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(), reportedByOpen);
  return path;
}

}  // namespace

OutputTable::OutputTable(SqliteSink::Settings settings, TopologyContext& context)
    : settings_(std::move(settings)),
      context_(context),
      columns_(settings_.fields, context),
      database_(withFolderMade(settings_.path), SqliteDatabase::Role::Output) {
  // In that mode readers do not hold a writer up. The mode of someone else's database is left as it is.
  if (std::error_code unknown; std::filesystem::file_size(settings_.path, unknown) == 0) {
    waitToRun("PRAGMA journal_mode = WAL");
  }
  waitToRun("PRAGMA synchronous = FULL");
  if (!columns().empty()) transact([this] { create(columns()); });
}

void OutputTable::waitToRun(const char* sql) {
  constexpr std::chrono::milliseconds kTry{100};
  constexpr int kTriesBeforeWarning = 50;
  for (int tries = 1; !database_.tryRun(sql, kTry); ++tries) {
    unwindIfStopping(context_);
    if (tries == kTriesBeforeWarning) {
      context_.log(LogLevel::Warn,
                   text::cat("waits for ", text::quote(settings_.path), ", which something else has locked"));
    }
    std::this_thread::sleep_for(kTry / 20);  // Where it sees a deadlock, SQLite does not wait by itself.
  }
}

void OutputTable::transact(const std::function<void()>& work) {
  waitToRun("BEGIN EXCLUSIVE");
  try {
    work();
    waitToRun("COMMIT");
  } catch (...) {
    database_.abandonTransaction();
    throw;
  }
}

// Columns without a type keep each value as it is, so text that looks like a number stays text.
void OutputTable::create(const Fields& columns) const {
  for (const Fields* chosen : {&settings_.key, &settings_.sums}) {
    for (const std::string& name : *chosen) {
      if (!columns.contains(name)) {
        throw Error(text::cat(text::quote(name), " is not among the fields that it writes, ",
                              text::list(columns.toList())));
      }
    }
  }
  database_.run("CREATE TABLE IF NOT EXISTS " + definition(columns));
  const SqliteDatabase::Statement fits(database_, insertion(columns).c_str());
}

std::string OutputTable::definition(const Fields& columns) const {
  const std::string key =
      settings_.key.empty() ? "" : text::cat(", PRIMARY KEY (", identifiers(settings_.key), ")");
  return text::cat(identifier(settings_.table), " (", identifiers(columns), key, ")");
}

bool OutputTable::mayRefuseRows() const {
  const std::string own = "CREATE TABLE " + definition(columns());
  return SqliteDatabase::Statement(database_,
                                   "SELECT 1 FROM sqlite_master WHERE tbl_name = ? COLLATE NOCASE AND sql != ?")
      .with(settings_.table, own)
      .step();
}

std::string OutputTable::insertion(const Fields& columns) const {
  std::vector<std::string> updates;
  for (const std::string& column : columns) {
    const std::string name = identifier(column);
    if (settings_.sums.contains(column)) {
      updates.push_back(
          text::cat(name, " = coalesce(", name, " + excluded.", name, ", ", name, ", excluded.", name, ")"));
    } else if (!settings_.key.contains(column)) {
      updates.push_back(text::cat(name, " = excluded.", name));
    }
  }
  std::string sql = text::cat("INSERT INTO ", identifier(settings_.table), " (", identifiers(columns), ") VALUES (",
                              text::join(std::vector<std::string>(columns.size(), "?"), ", "), ")");
  if (settings_.key.empty()) return sql;
  return text::cat(sql, " ON CONFLICT (", identifiers(settings_.key), ") DO ",
                   updates.empty() ? "NOTHING" : "UPDATE SET " + text::join(updates, ", "));
}

void OutputTable::pack(const Tuple& input, PackedRows& rows) {
  const std::span<const std::size_t> places = columns_.placesIn(input);
  for (std::size_t i = 0; i < places.size(); ++i) {
    const Value& value = input.getValue(places[i]);
    const std::string& name = columns()[i];
    const bool isNumber = value.is(Value::Type::Long) || value.is(Value::Type::Double);
    if (value.is(Value::Type::Double) && std::isnan(value.asDouble())) {
      throw Error(text::quote(name) + " is not a number, which SQLite would store as null");
    }
    if (value.isNull() && settings_.key.contains(name)) {
      throw Error(text::cat("the key ", text::quote(name), " is null, which in SQL matches no row"));
    }
    if (!isNumber && !value.isNull() && settings_.sums.contains(name)) {
      throw Error(text::cat("the sum ", text::quote(name), " must be a number, but is ", value.toString(60)));
    }
    if (value.type() < Value::Type::List) {
      rows.add(value);
    } else {
      rows.add(toJson(value));
    }
  }
}

void OutputTable::insert(const Fields& columns, std::span<const std::uint8_t> packed) const {
  create(columns);
  SqliteDatabase::Statement statement(database_, insertion(columns).c_str());
  PackedRows::forEach(packed, columns.size(), [&](std::span<const Value> row) {
    try {
      statement.withRow(row).step();
    } catch (const Error& error) {
      throw Error(text::cat(error.what(), ", at the row ", listOf(row).toString(200)));
    }
  });
}

void OutputTable::clear() const {
  if (!columns().empty()) database_.run("DELETE FROM " + identifier(settings_.table));
}

}  // namespace teacup::connectors
