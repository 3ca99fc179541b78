"""Files in and out"""
