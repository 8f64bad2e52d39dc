"""Pages and a JSON API for a live campaign.

server, app   the threads, and the application
routes        HTTP: the pages, the API, and the checks that every request passes
services      working, joining, rebalancing, keys and the requester's overview
forms, work   what people send, and what a worker is sent
"""
