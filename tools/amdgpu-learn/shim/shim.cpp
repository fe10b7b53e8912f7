// Gives LLVM's disassembler a C interface that also tells the roles of operands.
// The structs are repeated in ../src/llvm.rs.

#include <csetjmp>
#include <csignal>
#include <cstring>
#include <mutex>

#include "llvm/ADT/SmallString.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrAnalysis.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace {

enum Role : uint8_t { Read = 1, Written = 2, Implicit = 4, Tied = 8 };
enum Trait : uint32_t { Loads = 1, Stores = 2, Relative = 4, Calls = 8 };

struct Register {
  uint16_t number;
  uint8_t role;
  uint8_t operand;
};

struct Answer {
  uint64_t target_flags;
  uint32_t opcode, traits, size, text_len, register_count;
  Register registers[32];
  char text[400];
};

struct Disassembler {
  Triple triple{"amdgcn-amd-amdhsa"};
  const Target *target;
  MCRegisterInfo *registers;
  MCAsmInfo *assembly;
  MCSubtargetInfo *subtarget;
  MCInstrInfo *instructions;
  MCContext *context;
  MCDisassembler *decoder;
  MCInstPrinter *printer;
  MCInstrAnalysis *analysis;
};

// Some malformed words crash LLVM. They count as refused.
thread_local sigjmp_buf *recovery;

void recover(int signal) {
  if (recovery)
    siglongjmp(*recovery, 1);
  std::signal(signal, SIG_DFL);
}

void initialize() {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUDisassembler();
  struct sigaction action = {};
  action.sa_handler = recover;
  action.sa_flags = SA_NODEFER;
  for (int signal : {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGFPE})
    sigaction(signal, &action, nullptr);
}

void describe(const MCInst &instruction, const MCInstrDesc &description, Answer &answer) {
  answer.opcode = instruction.getOpcode();
  answer.target_flags = description.TSFlags;
  answer.traits = (description.mayLoad() ? Loads : 0) | (description.mayStore() ? Stores : 0) |
                  (description.isCall() ? Calls : 0);
  answer.register_count = 0;
  auto add = [&](unsigned number, unsigned role, unsigned operand) {
    if (number && answer.register_count < std::size(answer.registers))
      answer.registers[answer.register_count++] = {uint16_t(number), uint8_t(role), uint8_t(operand)};
  };
  for (unsigned index = 0; index < instruction.getNumOperands(); ++index) {
    bool is_described = index < description.getNumOperands();
    if (is_described && description.operands()[index].OperandType == MCOI::OPERAND_PCREL)
      answer.traits |= Relative;
    if (!instruction.getOperand(index).isReg())
      continue;
    bool is_tied = is_described && description.getOperandConstraint(index, MCOI::TIED_TO) >= 0;
    unsigned role = index < description.getNumDefs() ? Written : Read;
    add(instruction.getOperand(index).getReg().id(), role | (is_tied ? Tied : 0), index);
  }
  for (MCPhysReg number : description.implicit_uses())
    add(number, Read | Implicit, 0xff);
  for (MCPhysReg number : description.implicit_defs())
    add(number, Written | Implicit, 0xff);
}

} // namespace

extern "C" Disassembler *shim_open(const char *processor, const char *features) {
  static std::once_flag once;
  std::call_once(once, initialize);
  auto *d = new Disassembler;
  std::string error;
  d->target = TargetRegistry::lookupTarget(d->triple, error);
  d->registers = d->target->createMCRegInfo(d->triple);
  d->assembly = d->target->createMCAsmInfo(*d->registers, d->triple, MCTargetOptions());
  d->subtarget = d->target->createMCSubtargetInfo(d->triple, processor, features);
  d->instructions = d->target->createMCInstrInfo();
  d->context = new MCContext(d->triple, d->assembly, d->registers, d->subtarget);
  d->decoder = d->target->createMCDisassembler(*d->subtarget, *d->context);
  d->printer = d->target->createMCInstPrinter(d->triple, 0, *d->assembly, *d->instructions, *d->registers);
  // As llvm-objdump does.
  d->printer->setPrintImmHex(true);
  d->analysis = d->target->createMCInstrAnalysis(d->instructions);
  d->printer->setMCInstrAnalysis(d->analysis);
  return d;
}

extern "C" bool shim_decode(Disassembler *d, const uint8_t *bytes, size_t len, Answer *answer) {
  sigjmp_buf here;
  if (sigsetjmp(here, 0)) {
    recovery = nullptr;
    // It may have stopped halfway through a literal.
    d->decoder = d->target->createMCDisassembler(*d->subtarget, *d->context);
    return false;
  }
  recovery = &here;
  MCInst instruction;
  uint64_t size = 0;
  SmallString<sizeof answer->text> text;
  bool is_accepted = d->decoder->getInstruction(instruction, size, {bytes, len}, 0, nulls()) != MCDisassembler::Fail;
  if (is_accepted) {
    raw_svector_ostream stream(text);
    d->printer->printInst(&instruction, 0, "", *d->subtarget, stream);
    describe(instruction, d->instructions->get(instruction.getOpcode()), *answer);
    answer->size = size;
    answer->text_len = std::min(text.size(), sizeof answer->text);
    std::memcpy(answer->text, text.data(), answer->text_len);
  }
  recovery = nullptr;
  return is_accepted;
}

// Later instructions are printed as if they followed this one.
extern "C" void shim_follow(Disassembler *d, uint32_t word) {
  MCInst instruction;
  uint64_t size;
  if (d->decoder->getInstruction(instruction, size, {reinterpret_cast<uint8_t *>(&word), sizeof word}, 0, nulls()))
    d->analysis->updateState(instruction, 0);
}

extern "C" const char *shim_register_name(Disassembler *d, unsigned number) {
  return number < d->registers->getNumRegs() ? d->registers->getName(number) : nullptr;
}

extern "C" const char *shim_opcode_name(Disassembler *d, unsigned opcode) {
  return opcode < d->instructions->getNumOpcodes() ? d->instructions->getName(opcode).data() : nullptr;
}
