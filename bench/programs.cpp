// Word count as a user runs it: the whole process, from a file to its printed table.
#include <teacup/files/text_reader.hpp>
#include <teacup/text.hpp>

#include <sstream>

#include "bench/process.hpp"

namespace bench {
namespace {

const std::string& corpusFile() {
  static const ScratchFile kFile("corpus");
  if (!std::filesystem::exists(kFile.path)) writeTextFile(kFile.path, text::join(Corpus::get().lines, "\n") + "\n");
  return kFile.path;
}

void addProgram(const std::string& name, const std::vector<std::string>& command) {
  add("program/" + name, 7, [command] {
    std::vector<std::string> whole = command;
    whole.push_back(corpusFile());
    const ScratchFile output("counts");
    const double seconds = timed([&] { Process(whole, output.path).await(); });
    std::vector<WordCounts> counts(1);
    std::istringstream table(readTextFile(output.path, SIZE_MAX));
    for (std::string word; table >> word;) table >> counts[0][word];
    Corpus::get().verify(counts, 1);
    return Figures{{"per_second", static_cast<double>(Corpus::get().words) / seconds}};
  });
}

void addPrograms() {
  addProgram("awk", {"awk", R"({ for (i = 1; i <= NF; i++) n[$i]++ } END { for (w in n) print w "\t" n[w] })"});
  // Any other program that counts the words of a file can be compared too.
  if (const char* peer = std::getenv("TEACUP_BENCH_PEER")) addProgram("peer", {peer});
  addProgram("wordcount", {TEACUP_WORDCOUNT});
  addProgram("wordcount_streams", {TEACUP_WORDCOUNT, "--streams"});
  addProgram("wordcount_acked", {TEACUP_WORDCOUNT, "--ack"});
}

const Suite kPrograms(addPrograms);

}  // namespace
}  // namespace bench
