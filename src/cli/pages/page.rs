//! The frame of a report. Every string that enters here is text, except a figure's SVG.

const STYLE: &str = "\
body{font:16px/1.5 system-ui,sans-serif;color:#1c2330;background:#fff;max-width:1120px;margin:0 auto;padding:16px}\
main{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(420px,100%),1fr));gap:8px 32px}\
section{min-width:0}.wide{grid-column:1/-1}h2{font-size:1.05rem;overflow-wrap:anywhere}\
svg{width:100%;height:auto;max-width:560px}\
pre{overflow-x:auto;background:#f4f6f9;padding:12px;font-size:13px}\
table{border-collapse:collapse}td:last-child{overflow-wrap:anywhere}\
td,th{padding:4px 12px 4px 0;text-align:left;vertical-align:top;border-bottom:1px solid #dde2ea}";

pub(super) struct Page {
    head: String,
    sections: String,
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

impl Page {
    pub(super) fn new(title: &str) -> Self {
        let title = escaped(title);
        let head = format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n\
             <title>qgibbs: {title}</title>\n<style>{STYLE}</style>\n<h1>{title}</h1>\n"
        );
        Self { head, sections: String::new() }
    }

    pub(super) fn lead(&mut self, text: &str) {
        self.head += &format!("<p>{}</p>\n", escaped(text));
    }

    pub(super) fn warnings(&mut self, warnings: &[String]) {
        if !warnings.is_empty() {
            self.table("Warnings", &[], warnings.iter().map(|warning| vec![warning.clone()]));
        }
    }

    fn section(&mut self, class: &str, title: &str, markup: &str) {
        self.sections += &format!(
            "<section class=\"{class}\"><h2>{}</h2>\n{markup}</section>\n",
            escaped(title)
        );
    }

    pub(super) fn figure(&mut self, title: &str, svg: &str) {
        self.section("figure", title, svg);
    }

    pub(super) fn table(
        &mut self,
        title: &str,
        header: &[&str],
        rows: impl Iterator<Item = Vec<String>>,
    ) {
        let cell = |tag: &str, text: &str| format!("<{tag}>{}</{tag}>", escaped(text));
        let line = |cells: String| format!("<tr>{cells}</tr>\n");
        let header = line(header.iter().map(|text| cell("th", text)).collect());
        let body: String =
            rows.map(|row| line(row.iter().map(|text| cell("td", text)).collect())).collect();
        self.section("wide", title, &format!("<table>\n{header}{body}</table>"));
    }

    pub(super) fn finish(mut self, report: &str) -> String {
        self.section("wide", "The full report", &format!("<pre>{}</pre>", escaped(report)));
        format!("{}<main>\n{}</main>\n</html>\n", self.head, self.sections)
    }
}
