// Reading a module from words, and writing it back.

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "ir/module.h"
#include "ir/opcodes.h"

namespace morph {
namespace {

Section section_of(spv::Op opcode, const OpInfo* info) {
  if (opcode == spv::OpCapability || info == nullptr) return Section::Capabilities;
  if (opcode == spv::OpExtension) return Section::Extensions;
  if (opcode == spv::OpExtInstImport) return Section::Imports;
  if (opcode == spv::OpMemoryModel || opcode == spv::OpSamplerImageAddressingModeNV) return Section::MemoryModel;
  if (opcode == spv::OpEntryPoint) return Section::EntryPoints;
  if (opcode == spv::OpExecutionMode || opcode == spv::OpExecutionModeId) return Section::ExecutionModes;
  const std::string_view group = info->group;
  if (group == "Debug") return Section::Debug;
  return group == "Annotation" ? Section::Annotations : Section::Globals;
}

}  // namespace

class Reader {
 public:
  explicit Reader(Module& module) : module_(module) {}

  void read(std::span<const Word> words) {
    while (!words.empty()) {
      const size_t length = words[0] >> spv::WordCountShift;
      if (length == 0 || length > words.size()) fail("an instruction has a wrong length");
      instruction(words.first(length));
      words = words.subspan(length);
    }
    if (function_) fail("a function has no end");
    module_.trailing_lines_ = take_lines();
    // A selector may be defined further down than its switch, and its width decides what the operands are.
    for (const Inst inst : switches_) module_.rewrite(inst, spv::OpSwitch, inst.operands());
    module_.clear_journal();
  }

 private:
  void instruction(std::span<const Word> words) {
    const spv::Op opcode = to_opcode(words[0] & spv::OpCodeMask);
    if (opcode == spv::OpLine || opcode == spv::OpNoLine) {
      module_.line_words_.insert(module_.line_words_.end(), words.begin(), words.end());
      return;
    }
    if (opcode == spv::OpFunctionEnd) return end_function(words.size());
    const OpInfo* info = op_info(opcode);
    words = words.subspan(1);
    const Id type = info != nullptr && info->has_type ? take_id(words) : 0;
    const Id result = info != nullptr && info->has_result ? take_id(words) : 0;
    if (module_.def(result)) fail("%{} is defined twice", result);

    Inst inst;
    if (opcode == spv::OpFunction) {
      if (function_ || words.size() != 2) fail("function %{} is malformed", result);
      function_ = module_.add_function(type, result, words[0], words[1]);
      position_ = Position::after_parameters(function_);
      inst = function_.inst();
    } else if (opcode == spv::OpLabel) {
      if (!function_ || !words.empty()) fail("label %{} is malformed", result);
      inst = module_.add_block(function_, function_.last_block(), result).label();
      position_ = Position::end_of(inst.block());
    } else {
      // Never going back a section keeps the order of any module, an unknown instruction's place included.
      if (module_.functions().empty()) {
        position_.list = std::max(position_.list, Position::end_of(section_of(opcode, info)).list);
      }
      inst = module_.add_words(position_, opcode, type, result, words);
    }
    module_.insts_[inst.handle()].lines = take_lines();
    if (opcode == spv::OpSwitch && !inst.def(0)) switches_.push_back(inst);
  }

  void end_function(size_t length) {
    if (!function_ || length != 1) fail("an OpFunctionEnd is malformed");
    position_ = {module_.blocks_.add({}), {}};
    FunctionRow& row = module_.functions_[function_.handle()];
    row.end_lines = take_lines();
    row.trailer = position_.list;
    function_ = {};
  }

  Id take_id(std::span<const Word>& words) const {
    if (words.empty()) fail("an instruction lacks its type or result");
    const Id id = words[0];
    if (id == 0 || id >= module_.bound_) fail("%{} is outside the id bound", id);
    words = words.subspan(1);
    return id;
  }

  LineRange take_lines() {
    const uint32_t first = std::exchange(lines_taken_, static_cast<uint32_t>(module_.line_words_.size()));
    return {first, lines_taken_ - first};
  }

  Module& module_;
  Position position_ = Position::end_of(Section::Capabilities);
  Function function_;
  uint32_t lines_taken_ = 0;
  std::vector<Inst> switches_;
};

Module::Module(std::span<const Word> words) : Module() {
  if (words.size() < kHeaderWords || words[0] != spv::MagicNumber) fail("not a SPIR-V module");
  if (words[3] > kMaxIdBound) fail("the id bound {} is above the limit of {}", words[3], kMaxIdBound);
  version_ = words[1];
  generator_ = words[2];
  bound_ = words[3];
  schema_ = words[4];
  insts_.reserve(words.size() / 3);
  words_.reserve(words.size());
  use_links_.reserve(words.size());
  Reader(*this).read(words.subspan(kHeaderWords));
}

Words Module::words() const {
  Words out = {spv::MagicNumber, version_, generator_, bound_, schema_};
  out.reserve(size_t{size_} * 5);
  const auto write_lines = [&](LineRange range) {
    const auto lines = std::span(line_words_).subspan(range.first, range.size);
    out.insert(out.end(), lines.begin(), lines.end());
  };
  const auto write_list = [&](BlockHandle list) {
    for (const Inst inst : Chain<Inst>({this, blocks_[list].insts.first})) {
      const InstRow& row = insts_[inst.handle()];
      // Nothing may stand between a merge instruction and its branch.
      if (row.lines.size != 0 && !is_merge(inst.previous())) write_lines(row.lines);
      const size_t start = out.size();
      out.push_back(row.opcode);
      if (row.type != 0) out.push_back(row.type);
      if (row.result != 0) out.push_back(row.result);
      for (const Word word : operands_of(row)) out.push_back(word);
      out[start] |= static_cast<Word>(out.size() - start) << spv::WordCountShift;
    }
  };
  for (uint32_t section = 1; section <= static_cast<uint32_t>(Section::Globals); ++section) {
    write_list(BlockHandle{section});
  }
  for (const Function function : functions()) {
    const FunctionRow& row = functions_[function.handle()];
    write_list(row.header);
    for (const Block block : function.blocks()) write_list(block.handle());
    write_lines(row.end_lines);
    out.push_back(Word{1} << spv::WordCountShift | spv::OpFunctionEnd);
    write_list(row.trailer);
  }
  write_lines(trailing_lines_);
  return out;
}

}  // namespace morph
