from sentry_site.cli import main

main()
