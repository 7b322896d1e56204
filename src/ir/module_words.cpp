// Reading a module from words, and writing it back.

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "ir/module.h"
#include "ir/opcodes.h"

namespace morph {
namespace {

// Older headers lack the names.
constexpr Word kOpGraphEntryPoint = 4182;
constexpr Word kOpGraph = 4183;

Section section_of(spv::Op opcode, const OpInfo* info) {
  if (opcode == spv::OpCapability || info == nullptr) return Section::Capabilities;
  if (opcode == spv::OpExtension) return Section::Extensions;
  if (opcode == spv::OpExtInstImport) return Section::Imports;
  if (opcode == spv::OpMemoryModel || opcode == spv::OpSamplerImageAddressingModeNV) return Section::MemoryModel;
  if (opcode == spv::OpEntryPoint) return Section::EntryPoints;
  if (opcode == spv::OpExecutionMode || opcode == spv::OpExecutionModeId) return Section::ExecutionModes;
  const std::string_view group = info->group;
  // Such as a conditional capability. It stays in whichever section it is met.
  if (!info->has_result && (group == "Mode-Setting" || group == "Extension")) return Section::Capabilities;
  if (group == "Debug") return Section::Debug;
  return group == "Annotation" ? Section::Annotations : Section::Globals;
}

// Edits do not look after the debug instructions outside a function's blocks, so a value that one names may have gone
// or moved. `place` is the last instruction before it that is part of the function.
bool names_only_earlier_ids(Inst debug, Inst place) {
  for (uint32_t word = 0; word < debug.size(); ++word) {
    const Inst def = debug.def(word);
    if (!debug.is_id(word) || def.is_global() || def.is(spv::OpFunction)) continue;
    if (def.function() != place.function()) return false;
    if (def.block() == place.block() ? place.precedes(def) : def.block() && !def.block().precedes(place.block()))
      return false;
  }
  return true;
}

// The validator takes no variable in a function that has a non-semantic instruction between its header and its label.
bool would_shut_out_variables(Inst debug) {
  const Function function = debug.function();
  if (debug.module().instruction_set(debug[0]) != InstructionSet::NonSemantic) return false;
  const std::vector<Inst> parameters = function.parameters();
  return function.entry().first().is(spv::OpVariable) && (parameters.empty() || parameters.back().precedes(debug));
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
      if (function_ || module_.graphs_ != BlockHandle{} || words.size() != 2) fail("function %{} is malformed", result);
      function_ = module_.add_function(type, result, words[0], words[1]);
      position_ = Position::after_parameters(function_);
      inst = function_.inst();
    } else if (opcode == spv::OpLabel) {
      if (!function_ || !words.empty()) fail("label %{} is malformed", result);
      end_block();
      inst = module_.add_block(function_, function_.last_block(), result).label();
      position_ = Position::end_of(inst.block());
    } else {
      if (!function_ && module_.graphs_ == BlockHandle{} && (opcode == kOpGraphEntryPoint || opcode == kOpGraph)) {
        position_.list = module_.graphs_ = module_.blocks_.add({});
      }
      // Never going back a section keeps the order of any module, an unknown instruction's place included.
      if (module_.functions().empty()) {
        position_.list = std::max(position_.list, Position::end_of(section_of(opcode, info)).list);
      }
      inst = module_.add_words(position_, opcode, type, result, words);
    }
    module_.insts_[inst.handle()].lines = take_lines();
    if (opcode == spv::OpSwitch && !inst.def(0)) switches_.push_back(inst);
  }

  // spirv-opt and DXC write debug instructions after a terminator, and the validator accepts that.
  void end_block() {
    Inst last = function_.last_block().terminator();
    while (is_debug_info(last)) last = last.previous();
    if (!last.next()) return;
    const BlockHandle postscript = module_.blocks_.add({});
    module_.insts_[last.handle()].has_postscript = true;
    module_.postscripts_[last.handle()] = postscript;
    for (const Inst debug : Chain<Inst>(last.next())) module_.move(debug, {postscript, {}});
  }

  void end_function(size_t length) {
    if (!function_ || length != 1) fail("an OpFunctionEnd is malformed");
    end_block();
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

class Writer {
 public:
  explicit Writer(const Module& module) : module_(module) {}

  Words write() {
    out_ = {spv::MagicNumber, module_.version_, module_.generator_, module_.bound_, module_.schema_};
    out_.reserve(size_t{module_.size_} * 5);
    for (uint32_t section = 1; section <= static_cast<uint32_t>(Section::Globals); ++section)
      list(BlockHandle{section});
    for (const Function function : module_.functions()) {
      const FunctionRow& row = module_.functions_[function.handle()];
      for (const Inst inst : module_.list(row.header)) {
        if (!is_debug_info(inst) || (names_only_earlier_ids(inst, inst) && !would_shut_out_variables(inst)))
          instruction(inst);
      }
      for (const Block block : function.blocks()) list(block.handle());
      lines(row.end_lines);
      out_.push_back(Word{1} << spv::WordCountShift | spv::OpFunctionEnd);
      list(row.trailer);
    }
    list(module_.graphs_);
    lines(module_.trailing_lines_);
    return std::move(out_);
  }

 private:
  void list(BlockHandle handle) {
    for (const Inst inst : module_.list(handle)) {
      instruction(inst);
      if (!inst.has_postscript()) continue;
      for (const Inst debug : module_.list(module_.postscripts_.at(inst.handle()))) {
        if (names_only_earlier_ids(debug, inst)) instruction(debug);
      }
    }
  }

  void instruction(Inst inst) {
    const InstRow& row = module_.insts_[inst.handle()];
    // Nothing may stand between a merge instruction and its branch.
    if (row.lines.size != 0 && !is_merge(inst.previous())) lines(row.lines);
    const size_t start = out_.size();
    out_.push_back(row.opcode);
    if (row.type != 0) out_.push_back(row.type);
    if (row.result != 0) out_.push_back(row.result);
    for (const Word word : module_.operands_of(row)) out_.push_back(word);
    out_[start] |= static_cast<Word>(out_.size() - start) << spv::WordCountShift;
  }

  void lines(LineRange range) {
    const auto words = std::span(module_.line_words_).subspan(range.first, range.size);
    out_.insert(out_.end(), words.begin(), words.end());
  }

  const Module& module_;
  Words out_;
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

Words Module::words() const { return Writer(*this).write(); }

}  // namespace morph
