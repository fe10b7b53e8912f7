//! AMDGPU machine code to text and register accesses, by table.
