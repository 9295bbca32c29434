#include "client/jar.hpp"

#include <teacup/config/keys.hpp>
#include <teacup/errors.hpp>
#include <teacup/text.hpp>
#include <teacup/values/json.hpp>

#include <link.h>
#include <sys/auxv.h>
#include <zip.h>

#include <filesystem>

#include "launch.hpp"

namespace teacup::storm {
namespace {

namespace fs = std::filesystem;
/// Maps a path in the jar's resources/ to the file that is packed there.
using Files = std::map<std::string, fs::path>;

Files loadedObjects() {
  Files files{{std::string(launch::kProgramPath), "/proc/self/exe"}};
  ::dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* found) {
        const fs::path path = object->dlpi_name;
        const bool isLoader = object->dlpi_addr == ::getauxval(AT_BASE);
        if (!path.has_parent_path()) return 0;
        const std::string name = isLoader ? std::string(launch::kLoaderPath)
                                          : text::cat(launch::kLibraryFolder, path.filename().string());
        static_cast<Files*>(found)->emplace(name, path);
        return 0;
      },
      &files);
  if (!files.contains(std::string(launch::kLoaderPath)))
    throw Error("a program for Apache Storm must be linked dynamically");
  return files;
}

void addResource(const fs::path& given, Files& files) {
  const fs::path path = given.lexically_normal();
  if (path.empty() || path.is_absolute() || *path.begin() == ".." || *path.begin() == "teacup") {
    throw Error(text::cat(keys::kStormResources, " names ", text::quote(given.string()),
                          ", but a resource must be below the current folder, and not in teacup/"));
  }
  if (!fs::is_directory(path)) {
    files.emplace(path, path);
    return;
  }
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
    if (entry.is_regular_file()) files.emplace(entry.path().lexically_normal(), entry.path());
  }
}

/// A zip archive in memory.
class Archive {
 public:
  /// It starts with the entries of `base`, if that is not empty.
  explicit Archive(std::span<const unsigned char> base)
      : buffer_(zip_source_buffer_create(copyToFree(base), base.size(), 1, nullptr), zip_source_free),
        zip_(zip_open_from_source(buffer_.get(), base.empty() ? ZIP_TRUNCATE : 0, nullptr), zip_discard) {
    if (!zip_) throw std::bad_alloc();
    zip_source_keep(buffer_.get());
  }

  /// `content` must live until finish().
  void addText(std::string_view name, std::string_view content) {
    add(name, zip_source_buffer(zip_.get(), content.data(), content.size(), 0));
  }
  void addFile(std::string_view name, const fs::path& path) {
    if (!fs::is_regular_file(path))
      throw Error(text::cat("cannot pack ", text::quote(path.string()), ": there is no such file"));
    add(name, zip_source_file(zip_.get(), path.c_str(), 0, -1));
  }

  std::string finish() {
    check(zip_close(zip_.get()) == 0);
    [[maybe_unused]] const zip_t* closed = zip_.release();
    zip_stat_t status;
    zip_source_stat(buffer_.get(), &status);
    std::string bytes(status.size, '\0');
    if (zip_source_open(buffer_.get()) != 0 ||
        zip_source_read(buffer_.get(), bytes.data(), bytes.size()) != std::ssize(bytes))
      throw Error("cannot pack the jar");
    return bytes;
  }

 private:
  // When libzip adds to a buffer, it frees that, even one that it was only lent.
  static void* copyToFree(std::span<const unsigned char> bytes) {
    if (bytes.empty()) return nullptr;
    void* copy = std::malloc(bytes.size());  // NOLINT(cppcoreguidelines-no-malloc)
    if (copy == nullptr) throw std::bad_alloc();
    return std::memcpy(copy, bytes.data(), bytes.size());
  }
  void check(bool succeeded) const {
    if (!succeeded) throw Error(text::cat("cannot pack the jar: ", zip_strerror(zip_.get())));
  }
  void add(std::string_view name, zip_source_t* source) {
    constexpr zip_uint32_t kFastest = 1;
    check(source != nullptr);
    const zip_int64_t index =
        zip_file_add(zip_.get(), text::cat("resources/", name).c_str(), source, ZIP_FL_ENC_UTF_8);
    if (index < 0) zip_source_free(source);
    check(index >= 0 &&
          zip_set_file_compression(zip_.get(), static_cast<zip_uint64_t>(index), ZIP_CM_DEFLATE, kFastest) == 0);
  }

  std::unique_ptr<zip_source_t, void (*)(zip_source_t*)> buffer_;
  std::unique_ptr<zip_t, void (*)(zip_t*)> zip_;
};

}  // namespace

std::span<const unsigned char> bridgeJar() {
#ifdef TEACUP_HAS_BRIDGE
  static constexpr unsigned char kBytes[] = {
#include <bridge_jar.inc>
  };
  return kBytes;
#else
  return {};
#endif
}

std::string packJar(const std::vector<std::string>& args, const Config& conf) {
  Files files = loadedObjects();
  const Value libraries = conf.get(keys::kStormLibraries, ValueList());
  const Value resources = conf.get(keys::kStormResources, ValueList());
  for (const Value& library : libraries.asList())
    files[text::cat(launch::kLibraryFolder, fs::path(library.asString()).filename().string())] = library.asString();
  for (const Value& resource : resources.asList()) addResource(resource.asString(), files);

  const Bytes encoded = toCbor(
      ValueMap{{"args", listOf(args)}, {"folder", resources.asList().empty() ? fs::current_path().string() : "."}});
  const std::string orders(encoded.begin(), encoded.end());
  Archive jar(bridgeJar());
  jar.addText(launch::kScriptPath, launch::kScript);
  jar.addText(launch::kArgumentsPath, orders);
  for (const auto& [name, path] : files) jar.addFile(name, path);
  return jar.finish();
}

}  // namespace teacup::storm
