// A "compiler" that copies a module, with nine bugs that the tests' originals do not reach.
// Usage: planted-compiler BUGS IN OUT, where BUGS has a digit for each bug that is not fixed.

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <spirv/unified1/spirv.hpp>
#include <string>
#include <vector>

namespace {

using Instruction = std::vector<uint32_t>;

[[gnu::noinline]] void crash_in_scheduler() { raise(SIGSEGV); }

[[noreturn]] void spin() {
  for (volatile unsigned count = 0;;) count = count + 1;
}

[[noreturn]] void hoard() {
  for (std::vector<std::string> heap;;) heap.emplace_back(size_t{1} << 20, 'x');
}

class PlantedCompiler {
 public:
  explicit PlantedCompiler(std::string bugs) : bugs_(std::move(bugs)) {}

  void compile(Instruction& words) {
    const uint32_t opcode = words[0] & spv::OpCodeMask;
    give_up_at(opcode, words);
    if (opcode == spv::OpFunction) not_inlined_ = (words[3] & spv::FunctionControlDontInlineMask) != 0;
    if (opcode == spv::OpISubBorrow && strikes('4')) words.clear();
    if (opcode == spv::OpIAdd && not_inlined_ && strikes('7')) words[0] += spv::OpISub - spv::OpIAdd;
    if (opcode == spv::OpBranchConditional && not_flattened_ && strikes('8')) std::swap(words[2], words[3]);
    if (opcode == spv::OpStore && words.size() > 3 && (words[3] & spv::MemoryAccessNontemporalMask) != 0 &&
        strikes('9')) {
      words.clear();
    }
    not_flattened_ = opcode == spv::OpSelectionMerge && words[2] == spv::SelectionControlDontFlattenMask;
  }

 private:
  // The note lets a test tell which bug a finding shows.
  bool strikes(char bug) const {
    if (bugs_.find(bug) == std::string::npos) return false;
    std::fprintf(stderr, "warning: planted bug %c\n", bug);
    return true;
  }

  void give_up_at(uint32_t opcode, const Instruction& words) const {
    if (opcode == spv::OpCopyMemory && strikes('1')) crash_in_scheduler();
    if (opcode == spv::OpIAddCarry && strikes('2')) {
      std::fprintf(stderr, "lower.cpp:88: Assertion `has_register(%%%u)' failed.\n", words[2]);
      std::abort();
    }
    if (opcode == spv::OpBranchConditional && words.size() > 4 && strikes('3')) {
      std::fprintf(stderr, "error: <b>weights</b> %u & %u do not add up\n", words[4], words[5]);
      std::exit(1);
    }
    if (opcode == spv::OpLoopMerge && (words[3] & spv::LoopControlUnrollMask) != 0 && strikes('5')) spin();
    if (opcode == spv::OpDecorate && words[2] == spv::DecorationNoContraction && strikes('6')) hoard();
  }

  std::string bugs_;
  bool not_inlined_ = false;
  bool not_flattened_ = false;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 64;
  PlantedCompiler compiler(argv[1]);
  std::ifstream in(argv[2], std::ios::binary);
  std::ofstream out(argv[3], std::ios::binary);
  const auto read = [&](Instruction& words, size_t from) {
    return in
        .read(reinterpret_cast<char*>(words.data() + from), static_cast<std::streamsize>(4 * (words.size() - from)))
        .good();
  };
  Instruction words(5);
  for (bool more = read(words, 0); more;) {
    out.write(reinterpret_cast<const char*>(words.data()), static_cast<std::streamsize>(4 * words.size()));
    words.resize(1);
    more = read(words, 0);
    if (more) words.resize(words[0] >> spv::WordCountShift);
    if (more && read(words, 1)) compiler.compile(words);
  }
  return 0;
}
