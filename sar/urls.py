from django.urls import URLPattern, URLResolver

app_name = "sar"
urlpatterns: list[URLPattern | URLResolver] = []
