#include "run/process/fork_server.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.h"
#include "run/process/fork_protocol.h"

namespace morph::run {
namespace {

// Each holds its program's memory, which for glslang is 50 MB.
constexpr size_t kMostServers = 8;
constexpr rlim_t kMostOpenFiles = 1U << 16;

// A child opens it by this name, so it inherits nothing, and the loader meets no space to split a path at.
std::string name_of(const FileDescriptor& file) { return fmt::format("/proc/{}/fd/{}", getpid(), file.get()); }

void append_to_variable(Environment& environment, const char* name, const std::string& item) {
  const char* inherited = std::getenv(name);
  environment.try_emplace(name, inherited != nullptr ? inherited : "").first->second += ":" + item;
}

}  // namespace

Preload::Preload(const std::string& name) : file_(open((data_folder() / name).c_str(), O_RDONLY | O_CLOEXEC)) {}

void Preload::add_to(Environment& environment) const {
  if (file_.get() < 0) return;
  append_to_variable(environment, "LD_PRELOAD", name_of(file_));
  // AddressSanitizer would otherwise refuse to start behind another library.
  append_to_variable(environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
}

struct ForkServers::Server {
  std::vector<std::string> argv;
  Environment environment;
  Pipe requests = open_pipe();
  Pipe replies = open_pipe();
  std::unique_ptr<Process> process;

  void start(const Path& input, const Preload& library) {
    Environment whole = environment;
    library.add_to(whole);
    whole[kForkAtVariable] = input;
    whole[kForkRequestsVariable] = name_of(requests.read);
    whole[kForkRepliesVariable] = name_of(replies.write);
    process = std::make_unique<Process>(argv, whole);
  }

  ProcessResult run(const ProcessLimits& limits) const {
    if (write(requests.write.get(), "", 1) != 1) fail("{}: cannot ask for another run", argv[0]);
    ProcessResult result = process->wait(limits, replies.read);
    ForkEnd end;
    if (process->is_running() && read(replies.read.get(), &end, sizeof end) > 0) result.take_end(end.status, end.usage);
    return result;
  }
};

// Each server holds eight descriptors, so a dozen jobs would pass the usual soft limit.
ForkServers::ForkServers() {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = std::max(files.rlim_cur, std::min(files.rlim_max, kMostOpenFiles));
  setrlimit(RLIMIT_NOFILE, &files);
}

ForkServers::~ForkServers() = default;

ProcessResult ForkServers::run(const std::vector<std::string>& argv, const Path& input, const ProcessLimits& limits,
                               const Environment& environment) {
  const auto running = std::ranges::find_if(
      servers_, [&](const auto& server) { return server->argv == argv && server->environment == environment; });
  std::unique_ptr<Server> server;
  if (running != servers_.end()) {
    server = std::move(*running);
    servers_.erase(running);
  } else {
    server = std::make_unique<Server>(Server{argv, environment});
    server->start(input, library_);
  }
  ProcessResult result = server->run(limits);
  if (server->process->is_running()) servers_.push_front(std::move(server));
  if (servers_.size() > kMostServers) servers_.pop_back();
  return result;
}

}  // namespace morph::run
