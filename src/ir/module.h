#pragma once

#include <map>
#include <span>
#include <vector>

#include "ir/id_table.h"
#include "ir/ordered_list.h"
#include "ir/type.h"
#include "ir/views.h"

namespace morph {

enum class Section : uint8_t {
  Capabilities = 1,
  Extensions,
  Imports,
  MemoryModel,
  EntryPoints,
  ExecutionModes,
  Debug,
  Annotations,
  // Types, constants and global variables.
  Globals,
};

// A range of the module's stored OpLine and OpNoLine words.
struct LineRange {
  uint32_t first = 0;
  uint32_t size = 0;
};

struct InstRow {
  Links<InstHandle> links;
  BlockHandle list{};
  Id type = 0;
  Id result = 0;
  uint32_t first_slot = 0;
  LineRange lines;
  InstHandle next_same_hash{};
  uint16_t opcode = 0;
  uint16_t size = 0;
  bool understood = false;
  bool declares_type = false;
  bool has_postscript = false;
};

// Sections and function headers are lists of instructions too, so they share this table with blocks.
struct BlockRow {
  Links<BlockHandle> links;
  ListEnds<InstHandle> insts;
  FunctionHandle function{};
  bool is_block = false;
};

struct FunctionRow {
  Links<FunctionHandle> links;
  ListEnds<BlockHandle> blocks;
  BlockHandle header{};
  // Non-semantic instructions that follow OpFunctionEnd.
  BlockHandle trailer{};
  LineRange end_lines;
  uint32_t block_count = 0;
  uint32_t control_flow_version = 0;
  uint32_t body_version = 0;
};

// Where an instruction goes.
struct Position {
  BlockHandle list{};
  // None means the end.
  InstHandle next{};

  static Position before(Inst inst);
  static Position after(Inst inst);
  // Right after the label, where phis and variables go.
  static Position start_of(Block block) { return after(block.label()); }
  static Position end_of(Block block) { return {block.handle(), {}}; }
  static Position end_of(Section section) { return {BlockHandle{static_cast<uint32_t>(section)}, {}}; }
  static Position after_parameters(Function function);
  static Position before_exit(Block block) { return before(block.exit()); }
};

// A SPIR-V module built for many small edits. It holds no pointers, so a copy is a snapshot.
class Module {
 public:
  Module();
  // Lossless: words() gives the same words back. Throws Error if they are not laid out as a module.
  explicit Module(std::span<const Word> words);
  Words words() const;

  Word version() const { return version_; }
  Id bound() const { return bound_; }
  // Instructions present now.
  uint32_t size() const { return size_; }

  // Each gives nothing for an id that is undefined or of another sort.
  Inst def(Id id) const { return {this, ids_[id].def}; }
  Type type(Id id) const { return Type(def(id)); }
  Type type_of(Id value) const { return def(value).type(); }
  Block block(Id label) const { return def(label).is(spv::OpLabel) ? def(label).block() : Block(); }
  Function function(Id id) const { return def(id).is(spv::OpFunction) ? def(id).function() : Function(); }

  // Newest first. To edit more than the current use while looping, loop over uses(id).to_vector().
  Chain<Use> uses(Id id) const { return Chain<Use>({this, ids_[id].first_use}); }
  // Within the limit, and neither defined nor mentioned by an instruction that we do not understand.
  bool is_fresh(Id id) const;

  Chain<Inst> section(Section section) const;
  Chain<Function> functions() const { return Chain<Function>({this, function_order_.first}); }
  bool has_capability(spv::Capability capability) const;
  InstructionSet instruction_set(Id import) const;

  // The types, constants and global undefs with exactly these words, in module order. Found by hash.
  std::vector<Inst> declarations(spv::Op opcode, Id type, const Words& operands) const;
  // The first of them, or 0.
  Id find(spv::Op opcode, Id type, const Words& operands) const;

  // For side tables and sampling: every index() is below these, and erased rows keep theirs.
  uint32_t inst_rows() const { return insts_.size(); }
  uint32_t block_rows() const { return blocks_.size(); }
  uint32_t function_rows() const { return functions_.size(); }

  // The edit primitives. They keep definitions, uses, hashes, the bound and version counters current.
  Inst add(Position position, spv::Op opcode, Id type, Id result, const Words& operands);
  Id declare(spv::Op opcode, Id type, Id result, const Words& operands) {
    return add(Position::end_of(Section::Globals), opcode, type, result, operands).id();
  }
  void move(Inst inst, Position position);
  // Names and decorations of its result go with it.
  void erase(Inst inst);
  // For a word whose role stays the same. Use rewrite() for a mask or an enumerant that takes parameters.
  void set_operand(Inst inst, uint32_t word, Word value);
  void rewrite(Inst inst, spv::Op opcode, const Words& operands);
  void set_type(Inst inst, Id type);
  // Uses, names and decorations stay with the old id.
  void set_result(Inst inst, Id result);
  // Goes after `previous`, or first if that is nothing.
  Block add_block(Function function, Block previous, Id label);
  Block add_block_after(Block previous, Id label) { return add_block(previous.function(), previous, label); }
  void move_block(Block block, Function function, Block previous);
  void erase_block(Block block);
  // Goes last, with no parameters or blocks.
  Function add_function(Id return_type, Id id, Word control, Id function_type);
  // Goes before `next`, or last if that is nothing.
  void move_function(Function function, Function next);
  void set_version(Word version) { version_ = version; }

  // The instructions added, changed or moved to another function since clear_journal(), with repeats.
  const std::vector<InstHandle>& journal() const { return journal_; }
  // The ids that lost their definition since then. Some may have a new one.
  const Ids& undefined_ids() const { return undefined_ids_; }
  void clear_journal() {
    journal_.clear();
    undefined_ids_.clear();
  }

 private:
  friend class Inst;
  friend class Block;
  friend class Function;
  friend class Type;
  friend class Use;
  friend class Reader;
  friend class Writer;
  friend struct Position;

  struct IdRow {
    InstHandle def{};
    uint32_t first_use = 0;
  };
  struct UseLinks {
    InstHandle owner{};
    uint32_t previous = 0;
    uint32_t next = 0;
  };

  void define(InstHandle inst, Id result);
  void store_operands(InstHandle inst, std::span<const Word> operands);
  bool is_tracked_use(uint32_t slot) const;
  void link_use(uint32_t slot);
  void unlink_use(uint32_t slot);
  void unlink_uses(InstHandle inst);
  Inst add_words(Position position, spv::Op opcode, Id type, Id result, std::span<const Word> operands);
  bool is_hashed(InstHandle inst) const;
  size_t bucket_of(Word opcode, Id type, std::span<const Word> operands) const;
  InstHandle& bucket_of(InstHandle inst);
  void hash(InstHandle inst);
  void unhash(InstHandle inst);
  void bump_versions(InstHandle inst);
  void record_change(InstHandle inst);
  void place_block(BlockHandle block, FunctionHandle function, BlockHandle previous);
  void unplace_block(BlockHandle block);
  Chain<Inst> list(BlockHandle handle) const { return Chain<Inst>({this, blocks_[handle].insts.first}); }
  std::span<const Word> operands_of(const InstRow& row) const { return {words_.data() + row.first_slot, row.size}; }

  Word version_ = spirv_version(1, 0);
  Word generator_ = 0;
  Word schema_ = 0;
  Id bound_ = 1;
  uint32_t size_ = 0;

  Table<InstHandle, InstRow> insts_;
  Table<BlockHandle, BlockRow> blocks_;
  Table<FunctionHandle, FunctionRow> functions_;
  ListEnds<FunctionHandle> function_order_;
  IdTable<IdRow> ids_;

  // One slot for each operand word. Slot 0 is unused.
  Words words_ = Words(1);
  std::vector<Role> roles_ = std::vector<Role>(1);
  std::vector<UseLinks> use_links_ = std::vector<UseLinks>(1);

  std::vector<InstHandle> buckets_ = std::vector<InstHandle>(256);
  uint32_t hashed_count_ = 0;
  Words line_words_;
  LineRange trailing_lines_;
  // By terminator: the debug instructions between it and the next block. They are in no block, and move and go with it.
  std::map<InstHandle, BlockHandle> postscripts_;
  // The graphs of SPV_ARM_graph, which follow all functions. No step enters them.
  BlockHandle graphs_{};
  std::vector<InstHandle> journal_;
  Ids undefined_ids_;
};

}  // namespace morph

#include "ir/views_inline.h"
