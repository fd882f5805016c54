from axe_playwright_python.sync_playwright import Axe


def serious_findings(page):
    violations = Axe().run(page).response["violations"]
    return [(one["id"], one["nodes"][0]["html"]) for one in violations if one["impact"] in ("serious", "critical")]
