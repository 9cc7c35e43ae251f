from airflow_glue_etl import Pipeline
from airflow_glue_etl.pipeline.quality_suite import check_suite
from airflow_glue_etl.runtime.quality.gate_plan import QualityPlan
from airflow_glue_etl.runtime.quality.result import ExpectationResult, QualityResult, decide, score
from airflow_glue_etl.runtime.s3 import Objects

ROOT = "s3://lake/etl/orders/"
PLAN = QualityPlan("gold.orders.v1", f"{ROOT}suites/a.json", "gold", "orders", 0.9, "s3://lake/results/", [])


def outcomes(met=0, critical=0, warning=0, **failing):
    return [
        *(ExpectationResult(f"good{n}", "type", [], "critical", True) for n in range(met)),
        *(
            ExpectationResult(f"bad{n}", "type", ["note"], "critical", False, 1000, 7, **failing)
            for n in range(critical)
        ),
        *(ExpectationResult(f"odd{n}", "type", [], "warning", False, observed="12.5") for n in range(warning)),
    ]


def result(day, expectations, root=ROOT, pipeline="orders"):
    return QualityResult(
        pipeline=pipeline,
        root=root,
        run_id=f"jr_{day}",
        batch_id=f"{1_767_139_200_000_000 + day * 86_400_000_000}-jr_{day}",
        validated_at=f"2026-01-{day:02} 00:00:00.000",
        suite=PLAN.suite,
        suite_url=PLAN.url,
        layer=PLAN.layer,
        status=decide(expectations, PLAN.layer, PLAN.threshold, accept=False),
        score=score(expectations),
        threshold=PLAN.threshold,
        rows_checked=1000,
        rows_failing=7 * any(outcome.holds_back for outcome in expectations),
        expectations=expectations,
    )


def checked_suite(s3, folder, staging, **quality):
    ends = {"source": {"path": "s3://raw/orders/"}, "target": {"path": "s3://tables/orders/"}}
    pipeline = Pipeline(name="orders", folder=folder, aws={"role": "glue", "staging": staging}, quality=quality, **ends)
    return check_suite(pipeline, pipeline.quality, Objects(s3))
