//! A function, and what stands between `.entry` or `.func` and its body: name, parameters and launch bounds.

use std::ops::Range;

use isascope_model::{Argument, Setting};

use crate::cursor::{Cursor, ascii};
use crate::error::Fault;

/// Where a function is in the text, and what its signature says.
#[derive(Clone, Debug)]
pub(crate) struct Function {
    pub(crate) signature: Signature,
    pub(crate) start: usize,
    /// From its `{` to after its `}`.
    pub(crate) body: Range<usize>,
    /// The line of that `{`.
    pub(crate) line: usize,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Signature {
    pub(crate) name: String,
    pub(crate) is_entry: bool,
    /// A kernel's parameters, unless one has a type whose size we do not know.
    pub(crate) arguments: Option<Vec<Argument>>,
    /// The parameters and results that a device function has in registers.
    pub(crate) registers: Vec<String>,
    pub(crate) required_threads: Option<u32>,
    pub(crate) max_threads: Option<u32>,
    /// Its other directives, each with its numbers.
    directives: Vec<(String, Vec<u64>)>,
}

/// One parameter as it is declared.
#[derive(Default)]
struct Parameter<'text> {
    name: &'text [u8],
    is_register: bool,
    type_name: &'text [u8],
    alignment: Option<u64>,
    /// The length of a vector times that of an array. Zero for `[]`.
    elements: u64,
}

impl Signature {
    /// Reads up to the body, or to whatever follows a declaration without one.
    pub(crate) fn read(cursor: &mut Cursor<'_>, is_entry: bool) -> Result<Self, Fault> {
        while cursor.peek() == Some(b'.') {
            skip_attribute(cursor)?;
        }
        let results = read_parameters(cursor)?;
        let name = cursor.word();
        if name.is_empty() {
            return Err(cursor.expected("the function's name"));
        }
        let parameters = read_parameters(cursor)?;
        let in_registers = results.iter().chain(&parameters).filter(|each| each.is_register);
        let mut signature = Self {
            name: ascii(name).to_owned(),
            is_entry,
            arguments: is_entry.then(|| lay_out(&parameters)).flatten(),
            registers: in_registers.map(|each| ascii(each.name).to_owned()).collect(),
            ..Self::default()
        };
        signature.read_directives(cursor)?;
        Ok(signature)
    }

    fn read_directives(&mut self, cursor: &mut Cursor<'_>) -> Result<(), Fault> {
        loop {
            match cursor.peek() {
                Some(b'{' | b';') => return Ok(()),
                Some(b'.') => {}
                _ => return Err(cursor.expected(&format!("the body of {}", self.name))),
            }
            match { *cursor }.word() {
                // `ptxas` takes a declaration without its `;`.
                b".entry" | b".func" | b".visible" | b".extern" | b".weak" | b".global"
                | b".const" | b".shared" => return Ok(()),
                b".pragma" => cursor.skip_declaration(false)?,
                b".loc" | b".file" => {
                    cursor.word();
                    cursor.skip_source_place()?;
                }
                name => {
                    let numbers = skip_attribute(cursor)?;
                    let product = numbers
                        .iter()
                        .try_fold(1_u32, |all, &it| all.checked_mul(it.try_into().ok()?));
                    match name {
                        b".reqntid" => self.required_threads = product,
                        b".maxntid" => self.max_threads = product,
                        _ => {}
                    }
                    self.directives.push((ascii(name).to_owned(), numbers));
                }
            }
        }
    }

    /// What it says of its launch, and asks of the compiler.
    pub(crate) fn settings(&self) -> Vec<Setting> {
        let find = |name: &str| self.directives.iter().find(|it| it.0 == name).map(|it| &it.1);
        let shape = |name, directive| {
            let sizes =
                find(directive).map(|it| [0, 1, 2].map(|at| it.get(at).copied().unwrap_or(1)));
            Setting::shape(name, sizes)
        };
        let number =
            |name, directive| Setting::optional(name, find(directive).and_then(|it| it.first()));
        vec![
            shape("required_block", ".reqntid"),
            shape("cluster", ".reqnctapercluster"),
            Setting::new("explicit_cluster", find(".explicitcluster").is_some()),
            Setting::new("blocks_are_clusters", find(".blocksareclusters").is_some()),
            number("max_cluster_blocks", ".maxclusterrank"),
            number("max_registers", ".maxnreg"),
            number("min_blocks", ".minnctapersm"),
        ]
    }
}

/// Steps over `.name`, `.name 1, 2, 3` or `.attribute(…)`, and returns the numbers.
fn skip_attribute(cursor: &mut Cursor<'_>) -> Result<Vec<u64>, Fault> {
    if cursor.word() == b".attribute" {
        let mut depth = 0usize;
        loop {
            match cursor.peek() {
                Some(b'(') => depth += 1,
                Some(b')') if depth > 1 => depth -= 1,
                Some(b')') => return cursor.expect(b')').map(|()| Vec::new()),
                Some(b'{' | b';' | b'/') | None => return Err(cursor.expected("`)`")),
                Some(_) => {}
            }
            cursor.at += 1;
        }
    }
    let mut numbers = Vec::new();
    while cursor.peek().is_some_and(|byte| byte.is_ascii_digit()) {
        numbers.push(cursor.number()?);
        cursor.eat(b',');
    }
    Ok(numbers)
}

/// A list in parentheses, if one comes next.
fn read_parameters<'text>(cursor: &mut Cursor<'text>) -> Result<Vec<Parameter<'text>>, Fault> {
    let mut parameters = Vec::new();
    if cursor.eat(b'(') && !cursor.eat(b')') {
        loop {
            parameters.push(read_parameter(cursor)?);
            if cursor.eat(b')') {
                break;
            } else if !cursor.eat(b',') {
                return Err(cursor.expected("`,` or `)`"));
            }
        }
    }
    Ok(parameters)
}

fn read_parameter<'text>(cursor: &mut Cursor<'text>) -> Result<Parameter<'text>, Fault> {
    let mut parameter = Parameter { elements: 1, ..Parameter::default() };
    // After `.ptr`, the attributes are those of what it points to.
    let mut is_pointer = false;
    while cursor.peek() == Some(b'.') {
        match cursor.word() {
            b".param" => {}
            b".reg" => parameter.is_register = true,
            b".ptr" => is_pointer = true,
            b".align" if is_pointer => drop(cursor.number()?),
            b".align" => parameter.alignment = Some(cursor.number()?),
            b".v2" => parameter.elements = 2,
            b".v4" => parameter.elements = 4,
            name if parameter.type_name.is_empty() => parameter.type_name = &name[1..],
            _ => {}
        }
    }
    parameter.name = cursor.word();
    if parameter.name.is_empty() {
        return Err(cursor.expected("a parameter"));
    }
    if let Some(bytes) = type_bytes(parameter.type_name) {
        parameter.alignment = parameter.alignment.max(Some(bytes * parameter.elements));
    }
    while cursor.eat(b'[') {
        let len = if cursor.peek() == Some(b']') { 0 } else { cursor.number()? };
        parameter.elements = parameter.elements.saturating_mul(len);
        cursor.expect(b']')?;
    }
    Ok(parameter)
}

fn type_bytes(name: &[u8]) -> Option<u64> {
    Some(match name {
        b"b8" | b"u8" | b"s8" => 1,
        b"b16" | b"u16" | b"s16" | b"f16" => 2,
        b"b32" | b"u32" | b"s32" | b"f32" | b"f16x2" => 4,
        b"b64" | b"u64" | b"s64" | b"f64" => 8,
        b"b128" => 16,
        _ => return None,
    })
}

/// Each parameter goes at the next multiple of its alignment.
fn lay_out(parameters: &[Parameter<'_>]) -> Option<Vec<Argument>> {
    let mut end = 0u64;
    let place = |parameter: &Parameter<'_>| {
        let size = type_bytes(parameter.type_name)?.checked_mul(parameter.elements)?;
        let offset = end.checked_next_multiple_of(parameter.alignment?)?;
        end = offset.checked_add(size)?;
        Some(Argument { name: Some(ascii(parameter.name).to_owned()), offset, size })
    };
    parameters.iter().map(place).collect()
}
