"""What is learnt and tested each night. No I/O."""
