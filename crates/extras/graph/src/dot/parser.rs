//! DOT's grammar. Defaults and inherited attributes are copied to the elements that they apply to.

use std::borrow::Cow;
use std::mem;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::lexer::{Keyword, Lexer, SyntaxError, Token};
use crate::{Attributes, Graph, NodeId, SubgraphId, Value};

type Result<T> = std::result::Result<T, SyntaxError>;

/// Bounds the recursion.
const MAX_DEPTH: usize = 100;

/// Bounds the edges and attributes of a graph, as `{…} -> {…}` and defaults multiply what the text has.
const MAX_PARTS: usize = 5_000_000;

#[derive(Clone, Default)]
struct Scope<'text> {
    subgraph: Option<SubgraphId>,
    depth: usize,
    node_defaults: Attributes<'text>,
    edge_defaults: Attributes<'text>,
}

/// A node and its port.
type End<'text> = (NodeId, Option<Cow<'text, str>>);

pub(super) struct Parser<'text> {
    lexer: Lexer<'text>,
    token: Token<'text>,
    state: State<'text>,
}

/// What is known of the graph that is being read.
#[derive(Default)]
struct State<'text> {
    graph: Graph<'text>,
    is_strict: bool,
    parts: usize,
    /// A subgraph that is opened again goes on where it stopped.
    closed: FxHashMap<(Option<SubgraphId>, Cow<'text, str>), Scope<'text>>,
    /// The edges that a later statement can name again, by their ends and `key`.
    known_edges: FxHashMap<(NodeId, NodeId, String), usize>,
}

impl<'text> Parser<'text> {
    pub(super) fn new(text: &'text str) -> Result<Self> {
        let mut lexer = Lexer::new(text);
        Ok(Self { token: lexer.next()?, lexer, state: State::default() })
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.token == Token::End
    }

    pub(super) fn end(&self) -> Result<()> {
        if self.is_at_end() { Ok(()) } else { Err(self.expected("nothing after the graph")) }
    }

    /// Reads up to the opening brace.
    pub(super) fn heading(&mut self) -> Result<()> {
        self.state.is_strict = self.eat(Token::Keyword(Keyword::Strict))?;
        self.state.graph.is_directed = self.eat(Token::Keyword(Keyword::Digraph))?;
        if !self.state.graph.is_directed && !self.eat(Token::Keyword(Keyword::Graph))? {
            return Err(self.expected("`digraph` or `graph`"));
        }
        self.state.graph.name = self.optional_id()?.map(|name| name.text);
        self.require(b'{')
    }

    pub(super) fn graph(&mut self) -> Result<(Range<usize>, Graph<'text>)> {
        let start = self.lexer.start;
        self.heading()?;
        let end = self.block(&mut Scope::default())?;
        self.eat(Token::Mark(b';'))?;
        Ok((start..end, mem::take(&mut self.state).graph))
    }

    /// Reads statements in braces, and returns where they end.
    fn block(&mut self, scope: &mut Scope<'text>) -> Result<usize> {
        self.expect(b'{')?;
        while self.token != Token::Mark(b'}') {
            self.statement(scope)?;
            self.eat(Token::Mark(b';'))?;
        }
        let end = self.lexer.end;
        self.advance().map(|_| end)
    }

    fn statement(&mut self, scope: &mut Scope<'text>) -> Result<()> {
        if let Token::Keyword(keyword @ (Keyword::Graph | Keyword::Node | Keyword::Edge)) =
            self.token
        {
            self.advance()?;
            self.require(b'[')?;
            let attributes = self.attribute_lists()?;
            match keyword {
                Keyword::Node => scope.node_defaults.set_all(&attributes),
                Keyword::Edge => scope.edge_defaults.set_all(&attributes),
                _ => self.attributes_of(scope).set_all(&attributes),
            }
            return Ok(());
        }
        let first = self.optional_id()?;
        if let Some(name) = &first
            && self.eat(Token::Mark(b'='))?
        {
            let value = self.id("a value")?;
            self.attributes_of(scope).set(name.text.clone(), value);
            return Ok(());
        }
        let names_nodes = first.is_some();
        let mut chain = vec![self.operand(first, scope, "a statement or `}`")?];
        while let Token::Link { is_directed } = self.token {
            if is_directed != self.state.graph.is_directed {
                let link =
                    if is_directed { "`--` in an undirected graph" } else { "`->` in a digraph" };
                return Err(self.expected(link));
            }
            self.advance()?;
            let first = self.optional_id()?;
            chain.push(self.operand(first, scope, "a node")?);
        }
        let attributes = self.attribute_lists()?;
        if let ([nodes], true) = (chain.as_slice(), names_nodes) {
            self.spend(nodes.len() * attributes.iter().len())?;
            nodes
                .iter()
                .for_each(|&(node, _)| self.state.graph[node].attributes.set_all(&attributes));
        }
        let parts_each = 1 + attributes.iter().len() + scope.edge_defaults.iter().len();
        for [tails, heads] in chain.array_windows() {
            self.spend(tails.len().saturating_mul(heads.len()).saturating_mul(parts_each))?;
            for tail in tails {
                heads.iter().for_each(|head| self.state.connect(tail, head, scope, &attributes));
            }
        }
        Ok(())
    }

    /// A list of nodes if its `first` name has been read, or else a subgraph.
    fn operand(
        &mut self,
        first: Option<Value<'text>>,
        scope: &Scope<'text>,
        what: &str,
    ) -> Result<Vec<End<'text>>> {
        let Some(first) = first else {
            if !matches!(self.token, Token::Keyword(Keyword::Subgraph) | Token::Mark(b'{')) {
                return Err(self.expected(what));
            }
            let subgraph = self.subgraph(scope)?;
            self.spend(self.state.graph[subgraph].nodes.len())?;
            let mut nodes =
                Vec::from_iter(self.state.graph[subgraph].nodes.iter().map(|&node| (node, None)));
            nodes.sort_unstable();
            return Ok(nodes);
        };
        let mut nodes = vec![self.node(first, scope)?];
        while self.eat(Token::Mark(b','))? {
            let name = self.id("a node")?;
            nodes.push(self.node(name, scope)?);
        }
        Ok(nodes)
    }

    fn node(&mut self, name: Value<'text>, scope: &Scope<'text>) -> Result<End<'text>> {
        let known = self.state.graph.nodes.len();
        let node = self.state.graph.add_node(name.text);
        if node.0 == known {
            self.spend(scope.node_defaults.iter().len())?;
            self.state.graph[node].attributes = scope.node_defaults.clone();
        }
        if let Some(subgraph) = scope.subgraph {
            self.state.graph.place(node, subgraph);
        }
        if !self.eat(Token::Mark(b':'))? {
            return Ok((node, None));
        }
        let mut port = self.id("a port")?.text;
        if self.eat(Token::Mark(b':'))? {
            port = format!("{port}:{}", self.id("a compass point")?.text).into();
        }
        Ok((node, Some(port)))
    }

    fn subgraph(&mut self, outer: &Scope<'text>) -> Result<SubgraphId> {
        if outer.depth == MAX_DEPTH {
            let cause = format!("subgraphs are nested more than {MAX_DEPTH} deep");
            return Err(self.lexer.error(cause));
        }
        let name =
            if self.eat(Token::Keyword(Keyword::Subgraph))? { self.optional_id()? } else { None };
        let key = name.map(|name| (outer.subgraph, name.text));
        let closed = key.as_ref().and_then(|key| self.state.closed.remove(key));
        let mut scope = closed.unwrap_or_else(|| Scope {
            subgraph: None,
            depth: outer.depth + 1,
            ..outer.clone()
        });
        let subgraph = *scope.subgraph.get_or_insert_with(|| {
            let name = key.as_ref().map(|(_, name)| name.clone());
            let subgraph = self.state.graph.add_subgraph(name, outer.subgraph);
            self.state.graph[subgraph].attributes = self.attributes_of(outer).clone();
            subgraph
        });
        let copied =
            [&self.state.graph[subgraph].attributes, &scope.node_defaults, &scope.edge_defaults];
        self.spend(copied.iter().map(|attributes| attributes.iter().len()).sum())?;
        self.block(&mut scope)?;
        self.state.closed.extend(key.map(|key| (key, scope)));
        Ok(subgraph)
    }

    fn attribute_lists(&mut self) -> Result<Attributes<'text>> {
        let mut attributes = Attributes::default();
        while self.eat(Token::Mark(b'['))? {
            while !self.eat(Token::Mark(b']'))? {
                let name = self.id("an attribute or `]`")?;
                self.expect(b'=')?;
                attributes.set(name.text, self.id("a value")?);
                if matches!(self.token, Token::Mark(b',' | b';')) {
                    self.advance()?;
                }
            }
        }
        Ok(attributes)
    }

    fn attributes_of(&mut self, scope: &Scope<'text>) -> &mut Attributes<'text> {
        match scope.subgraph {
            Some(subgraph) => &mut self.state.graph[subgraph].attributes,
            None => &mut self.state.graph.attributes,
        }
    }

    fn spend(&mut self, parts: usize) -> Result<()> {
        self.state.parts = self.state.parts.saturating_add(parts);
        if self.state.parts > MAX_PARTS {
            let cause = format!("the graph has more than {MAX_PARTS} edges and attributes");
            return Err(self.lexer.error(cause));
        }
        Ok(())
    }

    fn advance(&mut self) -> Result<Token<'text>> {
        Ok(mem::replace(&mut self.token, self.lexer.next()?))
    }

    fn eat(&mut self, token: Token<'text>) -> Result<bool> {
        if self.token == token { self.advance().map(|_| true) } else { Ok(false) }
    }

    /// Checks that a mark comes next, and leaves it there.
    fn require(&self, mark: u8) -> Result<()> {
        match self.token == Token::Mark(mark) {
            true => Ok(()),
            false => Err(self.expected(&format!("`{}`", char::from(mark)))),
        }
    }

    fn expect(&mut self, mark: u8) -> Result<()> {
        self.require(mark)?;
        self.advance().map(drop)
    }

    fn optional_id(&mut self) -> Result<Option<Value<'text>>> {
        let Token::Id(value) = &mut self.token else { return Ok(None) };
        let value = mem::replace(value, "".into());
        self.advance().map(|_| Some(value))
    }

    fn id(&mut self, what: &str) -> Result<Value<'text>> {
        self.optional_id()?.ok_or_else(|| self.expected(what))
    }

    fn expected(&self, what: &str) -> SyntaxError {
        self.lexer.error(format!("expected {what}, but found {}", self.lexer.spelling()))
    }
}

impl<'text> State<'text> {
    fn connect(
        &mut self,
        tail: &End<'text>,
        head: &End<'text>,
        scope: &Scope<'text>,
        attributes: &Attributes<'text>,
    ) {
        let next = self.graph.edges.len();
        let key = attributes.get("key").map(|key| key.text.as_ref());
        let index = self.is_strict.then_some("").or(key).map_or(next, |key| {
            let (from, to) = self.graph.ends(tail.0, head.0);
            *self.known_edges.entry((from, to, key.to_owned())).or_insert(next)
        });
        if index == next {
            self.graph.add_edge(tail.0, head.0).attributes = scope.edge_defaults.clone();
        }
        let edge = &mut self.graph.edges[index];
        let (tail, head) = if edge.tail == tail.0 { (tail, head) } else { (head, tail) };
        for (name, port) in [("tailport", &tail.1), ("headport", &head.1)] {
            if let Some(port) = port {
                edge.attributes.set(name, port.clone());
            }
        }
        edge.attributes.set_all(attributes);
    }
}
