//! Walks the graph. Each node's edges are found once, however many changes pass through it.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Differs, Graph, Node};
use crate::impact::source::summary::{TOP_LEVEL, WHOLE_FILE};

pub(crate) struct Walk<'g> {
    pub graph: &'g Graph<'g>,
    differs: Differs<'g>,
    nodes: IndexSet<Node, FxBuildHasher>,
    /// The users of each node, by their places in `nodes`.
    edges: Vec<Vec<usize>>,
}

/// All that some nodes lead to, nearest first.
pub(crate) struct Reached<'w> {
    walk: &'w Walk<'w>,
    /// Each node, and the step that led to it.
    steps: Vec<(usize, Option<usize>)>,
}

impl<'g> Walk<'g> {
    pub(crate) fn new(graph: &'g Graph<'g>, differs: Differs<'g>) -> Self {
        Self { graph, differs, nodes: IndexSet::default(), edges: Vec::new() }
    }

    /// Finds the edges of all that `seeds` lead to.
    pub(crate) fn explore<'n>(&mut self, seeds: impl IntoIterator<Item = &'n Node>) {
        self.nodes.extend(seeds.into_iter().cloned());
        while let Some(node) = self.nodes.get_index(self.edges.len()) {
            let users = self.graph.users(node, self.differs);
            self.edges.push(users.into_iter().map(|user| self.nodes.insert_full(user).0).collect());
        }
    }

    /// The seeds must have been explored.
    pub(crate) fn from(&self, seeds: &[Node]) -> Reached<'_> {
        self.until(seeds, |_| false)
    }

    /// As `from`, but going no further than the nodes that `stops` accepts.
    pub(crate) fn until(&self, seeds: &[Node], stops: impl Fn(&Node) -> bool) -> Reached<'_> {
        let mut seen = vec![false; self.nodes.len()];
        let mut is_new = |node: &usize| !std::mem::replace(&mut seen[*node], true);
        let starts = seeds.iter().filter_map(|seed| self.nodes.get_index_of(seed)).filter(&mut is_new);
        let mut steps: Vec<(usize, Option<usize>)> = starts.map(|node| (node, None)).collect();
        let mut next = 0;
        while let Some(&(node, _)) = steps.get(next) {
            let users = if stops(&self.nodes[node]) { &[][..] } else { &self.edges[node] };
            steps.extend(users.iter().copied().filter(&mut is_new).map(|user| (user, Some(next))));
            next += 1;
        }
        Reached { walk: self, steps }
    }

    fn label(&self, node: &Node) -> Option<String> {
        let project = self.graph.project;
        match node {
            &Node::Symbol(file, symbol) => Some(match project.summary(file).symbols[symbol].name.as_str() {
                WHOLE_FILE | TOP_LEVEL | "default" => project.path(file).to_owned(),
                name => format!("{}#{name}", project.path(file)),
            }),
            &Node::Module(file) => Some(project.path(file).to_owned()),
            Node::Endpoint(address) => Some(match address.method {
                Some(method) => format!("{} {}", format!("{method:?}").to_uppercase(), address.pattern),
                None => address.pattern.clone(),
            }),
            Node::Database => Some("the database".to_owned()),
            _ => None,
        }
    }
}

impl<'w> Reached<'w> {
    /// Each node with its step, which `chain` takes.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = (usize, &'w Node)> {
        self.steps.iter().map(|&(node, _)| &self.walk.nodes[node]).enumerate()
    }

    /// What lies between the change and a step, in that order.
    pub(crate) fn chain(&self, step: usize) -> Vec<String> {
        let earlier = std::iter::successors(self.steps[step].1, |&step| self.steps[step].1);
        let between = earlier.filter(|&step| {
            self.steps[step].1.is_some() || self.walk.nodes[self.steps[step].0].file().is_none()
        });
        let mut chain: Vec<String> =
            between.filter_map(|step| self.walk.label(&self.walk.nodes[self.steps[step].0])).collect();
        chain.reverse();
        chain.dedup();
        chain
    }
}
