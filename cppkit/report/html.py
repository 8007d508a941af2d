"""report.html."""

from cppkit.records.results import Results
from cppkit.report import numbers, plots, remarks, tables
from cppkit.report.browser import browser_data
from cppkit.report.pages import render_page
from cppkit.report.summary import Report


def render_html(report: Report, results: Results) -> str:
    curves = {name: plots.training_curves(p.training) for name, p in results.planners.items()}
    return render_page(
        "report",
        report=report,
        planned=report.has_plans,
        curves={name: found for name, found in curves.items() if found},
        cost=tables.cost(results.usage),
        data=browser_data(results, report),
        numbers=numbers,
        plots=plots,
        remarks=remarks,
        tables=tables,
    )
