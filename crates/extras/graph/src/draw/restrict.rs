//! Keeps of a graph only what shapes its picture, so that the engine reads no file that the graph names.

use isascope_drawing::{Family, Font};

use crate::{Attributes, Graph};

/// The attributes that steer layout or drawing. Not among them: files, links, and the size and turn of a page.
const ALLOWED: &str = "Damping K TBbalance area arrowhead arrowsize arrowtail beautify bgcolor cluster clusterrank \
    color colorscheme compound concentrate constraint decorate defaultdist dim dimen dir distortion epsilon esep \
    fillcolor fixedsize fontcolor fontname fontsize forcelabels gradientangle group headclip headlabel headport height \
    inputscale label labelangle labeldistance labelfloat labelfontcolor labelfontname labelfontsize labeljust labelloc \
    layout len levels levelsgap lhead ltail margin maxiter mclimit mindist minlen mode model newrank nodesep nojustify \
    normalize nslimit nslimit1 oneblock ordering orientation overlap overlap_scaling pack packmode pencolor penwidth \
    peripheries pin pos rank rankdir ranksep regular remincross root samehead sametail scale searchsize sep shape \
    sides skew sortv splines start style tailclip taillabel tailport weight width xlabel";

/// Returns whether an image was among what it took out.
pub(super) fn restrict(graph: &mut Graph<'_>) -> bool {
    let allowed = rustc_hash::FxHashSet::from_iter(ALLOWED.split(' '));
    let mut had_image = false;
    let mut restrict = |attributes: &mut Attributes<'_>, is_graph: bool| {
        attributes.retain(|name, value| {
            had_image |= matches!(name, "image" | "shapefile") && !value.text.is_empty();
            if name.ends_with("fontname") {
                // The layout must measure the font that the page will have.
                *value = measured_font(&value.text).into();
            }
            if let Some(text) = value.is_html.then(|| without_images(&value.text)).flatten() {
                (value.text, had_image) = (text.into(), true);
            }
            let needs_file = name == "shape" && matches!(value.text.as_ref(), "epsf" | "custom");
            allowed.contains(name) && !needs_file && !(is_graph && name == "orientation")
        });
    };
    restrict(&mut graph.attributes, true);
    graph.subgraphs.iter_mut().for_each(|subgraph| restrict(&mut subgraph.attributes, true));
    graph.nodes.values_mut().for_each(|node| restrict(&mut node.attributes, false));
    graph.edges.iter_mut().for_each(|edge| restrict(&mut edge.attributes, false));
    had_image
}

fn measured_font(name: &str) -> &'static str {
    match standard_font(name, 0.0) {
        // Graphviz would measure its other faces as Times, which is far narrower.
        Font { family: Family::Courier, .. } => "Courier",
        font => font.postscript_name(),
    }
}

/// The standard font that is most like the one named.
pub(super) fn standard_font(name: &str, size: f64) -> Font {
    let name = name.to_ascii_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let family = if has(&["courier", "mono", "consol", "menlo", "code"]) {
        Family::Courier
    } else if name.is_empty()
        || (has(&["times", "serif", "roman", "georgia", "palatino"]) && !has(&["sans"]))
    {
        Family::Times
    } else {
        Family::Helvetica
    };
    Font { family, bold: has(&["bold"]), italic: has(&["italic", "oblique"]), size }
}

/// An HTML label with a word in place of each `<IMG>`, or `None` if it has none.
fn without_images(html: &str) -> Option<String> {
    let mut pieces = html.split('<');
    let mut text = pieces.next()?.to_owned();
    for piece in pieces {
        let (tag, after) = piece.split_once('>').unwrap_or((piece, ""));
        match tag.trim_start_matches('/').get(..3) {
            Some(name) if name.eq_ignore_ascii_case("img") => {
                text.extend([if tag.starts_with('/') { "" } else { "[image]" }, after]);
            }
            _ => text.extend(["<", piece]),
        }
    }
    (text != html).then_some(text)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dot::parse;

    #[test]
    fn no_file_name_or_link_is_left() {
        let text = r#"digraph { imagepath=FILE; node [image=FILE]; a [shape=epsf, shapefile=FILE, URL=FILE]
            b [fontname="/FILE", label=<<table><tr><td><iMg src="FILE"></IMG></td></tr></table>>] }"#;
        let mut graph = parse(text).unwrap();
        assert!(restrict(&mut graph));
        let label = "<<table><tr><td>[image]</td></tr></table>>";
        assert_eq!(
            graph.to_dot(),
            format!("digraph {{\n\"a\";\n\"b\" [fontname=\"Helvetica\", label={label}];\n}}\n")
        );
    }
}
