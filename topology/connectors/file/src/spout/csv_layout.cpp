#include "spout/csv_layout.hpp"

#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <numeric>

namespace teacup::connectors {
namespace {

constexpr std::string_view kSeparators = ",;\t|";
constexpr int kRowsSearched = 50;

/// Turns "Ad ID" into "ad_id".
std::string comparableName(std::string_view name) {
  std::string plain(trimmed(name));
  for (char& letter : plain) {
    const bool separatesWords = letter == ' ' || letter == '-';
    letter = separatesWords ? '_' : static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return plain;
}

/// A row that may be the header.
struct Candidate {
  CsvLayout layout;
  std::int64_t line = 0;
  std::vector<std::string> names = {};
  std::vector<std::string> missing = {};
  std::size_t cells = 0;
  std::size_t found = 0;
  std::string repeated = {};

  bool fits() const { return missing.empty() && found > 0; }
  auto merit() const { return std::tuple(fits(), fits() ? 0 : found, found > 0 ? -line : 0, cells); }
};

Candidate candidateOf(const RecordReader::Record& row, char separator, const FileSpout::Settings& settings) {
  Candidate candidate{{.separator = separator, .header = std::string(row.text)}, row.line};
  CsvCells cells;
  for (const std::string_view cell : cells.split(row.text, separator, false)) {
    candidate.layout.isPadded |= cell != trimmed(cell);
    candidate.names.emplace_back(trimmed(cell));
  }
  candidate.cells = candidate.names.size();
  while (!candidate.names.empty() && candidate.names.back().empty()) candidate.names.pop_back();
  candidate.layout.width = candidate.names.size();
  std::vector<std::string> loose(candidate.names.size());
  std::ranges::transform(candidate.names, loose.begin(), comparableName);
  for (const std::string& field : settings.fields) {
    const bool isExact = std::ranges::count(candidate.names, field) != 0;
    const std::vector<std::string>& names = isExact ? candidate.names : loose;
    const std::string wanted = isExact ? field : comparableName(field);
    const auto column = std::ranges::find(names, wanted);
    if (column != names.end()) {
      candidate.layout.columns.push_back(static_cast<std::size_t>(column - names.begin()));
      ++candidate.found;
    } else {
      candidate.layout.columns.push_back(SIZE_MAX);
      if (!settings.optional.contains(field)) candidate.missing.push_back(field);
    }
    if (std::ranges::count(names, wanted) > 1) candidate.repeated = field;
  }
  return candidate;
}

// Without a header, the separator is the one that gives the first row a cell for each field.
std::optional<CsvLayout> layoutWithoutHeader(const std::shared_ptr<const OpenFile>& file,
                                             std::string_view separators, const FileSpout::Settings& settings,
                                             bool isWhole) {
  CsvLayout layout{.separator = separators.front(), .width = settings.fields.size()};
  layout.columns.resize(layout.width);
  std::iota(layout.columns.begin(), layout.columns.end(), 0);
  bool hasRow = false;
  for (const char separator : separators) {
    RecordReader reader(file, {}, settings.maxRecordBytes, separator);
    RecordReader::Record row{};
    if (!reader.next(row, isWhole)) continue;
    hasRow = true;
    if (row.flaw != RecordReader::Flaw::None ||
        CsvCells().split(row.text, separator, false).size() != layout.width) {
      continue;
    }
    layout.separator = separator;
    break;
  }
  return hasRow ? std::optional(layout) : std::nullopt;
}

}  // namespace

RecordReader readerAtFirstRecord(std::shared_ptr<const OpenFile> file, const std::optional<CsvLayout>& layout,
                                 std::size_t maxRecordBytes) {
  if (!layout) return {std::move(file), Position(), maxRecordBytes, std::nullopt};
  return {std::move(file), layout->firstRow, maxRecordBytes, layout->separator};
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

const std::vector<std::string_view>& CsvCells::split(std::string_view row, char separator, bool trims) {
  cells_.clear();
  unquoted_.clear();
  unquoted_.reserve(row.size());  // The views into it must stay valid.
  while (true) {
    const std::size_t first = separator == ' ' ? 0 : row.find_first_not_of(' ');
    const bool isQuoted = first < row.size() && row[first] == '"';
    if (isQuoted) {
      row.remove_prefix(first + 1);
      cells_.push_back(takeQuoted(row));
    }
    const std::size_t end = row.find(separator);
    if (!isQuoted) cells_.push_back(trims ? trimmed(row.substr(0, end)) : row.substr(0, end));
    if (end == std::string_view::npos) return cells_;
    row.remove_prefix(end + 1);
  }
}

// A line's end inside a cell becomes LF, so that the way in which a file was saved makes no difference.
std::string_view CsvCells::takeQuoted(std::string_view& row) {
  const std::size_t begin = unquoted_.size();
  std::size_t at = 0;
  for (; at < row.size(); ++at) {
    const char letter = row[at];
    const char following = at + 1 < row.size() ? row[at + 1] : '\0';
    if (letter == '"' && following != '"') break;
    if (letter == '"' || (letter == '\r' && following == '\n')) ++at;
    unquoted_ += letter == '\r' ? '\n' : letter;
  }
  row.remove_prefix(std::min(at + 1, row.size()));
  return std::string_view(unquoted_).substr(begin);
}

std::optional<CsvLayout> CsvLayout::find(const std::shared_ptr<const OpenFile>& file,
                                         const FileSpout::Settings& settings, bool isWhole) {
  const std::string_view separators = settings.separator ? std::string_view(&*settings.separator, 1) : kSeparators;
  if (!settings.hasHeader) return layoutWithoutHeader(file, separators, settings, isWhole);
  std::optional<Candidate> best;
  int mostRows = 0;
  bool anyTooLong = false;
  for (const char separator : separators) {
    RecordReader reader(file, {}, settings.maxRecordBytes, separator);
    RecordReader::Record row{};
    for (int rows = 1; rows <= kRowsSearched && reader.next(row, isWhole); ++rows) {
      mostRows = std::max(mostRows, rows);
      anyTooLong |= row.flaw == RecordReader::Flaw::TooLong;
      if (row.flaw == RecordReader::Flaw::TooLong) break;
      if (row.flaw != RecordReader::Flaw::None) continue;
      Candidate candidate = candidateOf(row, separator, settings);
      const bool fits = candidate.fits();
      candidate.layout.firstRow = reader.position();
      if (!best || candidate.merit() > best->merit()) best = std::move(candidate);
      if (fits) break;
    }
  }
  if (best && best->fits() && best->repeated.empty()) return best->layout;
  const std::string where = text::cat(file->name(), ":", best ? best->line : 1, ": ");
  if (best && best->fits()) throw Error(text::cat(where, "the header has ", text::quote(best->repeated), " twice"));
  if (anyTooLong) {
    throw Error(text::cat(where, "no header comes before a row of over ", settings.maxRecordBytes, " bytes"));
  }
  // A row with some of the columns is the header, and no better one will come.
  if (mostRows == 0 || (!isWhole && mostRows < kRowsSearched && (!best || best->found == 0))) return std::nullopt;
  if (!best) throw Error(where + "a quote in the header is not closed where its cell ends");
  const std::vector<std::string>& missing = best->missing.empty() ? settings.fields.toList() : best->missing;
  throw Error(text::cat(where, "there is no header with the column ", text::quote(missing.front()),
                        "; this row has ", listOf(best->names).toString(200),
                        text::didYouMean(missing.front(), best->names)));
}

}  // namespace teacup::connectors
