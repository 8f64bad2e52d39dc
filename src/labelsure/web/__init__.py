"""Pages and a JSON API for a live campaign.

server, app                                      the threads, and the application
worker_pages, join_pages, requester_pages, api   routes: each parses, calls and shows
pages, choices, forms, work                      what is shown and sent
keys, guard                                      who may do what, and how often
workroom, reception, sharing                     people at work, joining, and passing work on
overview, downloads, images                      what the requester sees, and files
"""
