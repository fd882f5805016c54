from sentry_site.db import sql


def test_pinned_query_counts_see_raw_statements_and_copies(db, django_assert_num_queries):
    with django_assert_num_queries(2):
        sql.execute("CREATE TEMP TABLE numbers (n int)", prepare=False)
        assert sql.copy("numbers", ["n"], [(1,), (2,)]) == 2
