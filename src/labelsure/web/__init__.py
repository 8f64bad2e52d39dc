"""Pages and a JSON API for a live campaign.

server, app                              the threads, and the application
worker_pages, requester_pages, api       routes: each parses, calls and shows
keys, guard                              who may do what, and how often
workroom, sharing, overview, downloads   what the routes call
"""
